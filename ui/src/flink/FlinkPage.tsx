import { Zap } from "lucide-react";
import { useApi } from "../api/queries";
import type { FlinkJobs } from "../api/types";
import { plural } from "../model/format";
import { useView } from "../shell/navigation";
import { Icon } from "../widgets/Icon";
import { Link } from "../widgets/Link";
import { Code } from "../widgets/parts";
import { Answered, Message } from "../widgets/states";
import { JobView } from "./JobView";
import { MessageSearch } from "./searches";

export function FlinkPage() {
  const { job } = useView();
  return job ? <JobView key={job} /> : <Jobs />;
}

function Jobs() {
  const query = useApi<FlinkJobs>("flink/jobs", {}, { everyMs: 5000 });
  return (
    <>
      {query.data?.warnings.map((warning) => (
        <div className="banner warn" role="status" key={warning}>
          {warning}
        </div>
      ))}
      <Answered query={query}>
        {({ jobs }) =>
          jobs.length ? (
            <div className="scroller">
              <div className="page">
                <div>
                  <h2>Flink jobs</h2>
                  <p className="muted">Open one to see its operators, and to follow a record through them.</p>
                </div>
                <div className="tiles">
                  {jobs.map(({ name, system, state, runs }) => (
                    <Link key={`${system} ${name}`} className="tile job" to={{ job: name, system }}>
                      <Icon kind="flink-job" />
                      <div>
                        <b>{name}</b>
                        <small>
                          {[
                            state?.toLowerCase(),
                            system,
                            runs[0] ? plural(runs[0].events, "traced event") : "not traced",
                          ]
                            .filter(Boolean)
                            .join(" · ")}
                        </small>
                      </div>
                    </Link>
                  ))}
                </div>
                {jobs.some(({ runs }) => runs.length) && (
                  <section className="drawer alone" aria-label="Find a Kafka message">
                    <h3>Find a Kafka message</h3>
                    <MessageSearch />
                  </section>
                )}
              </div>
            </div>
          ) : (
            <Message icon={Zap} title="No Flink jobs" tone="wide">
              <p>Give the server Flink's REST address, and each job opens here to its operators.</p>
              <Code label="Command">kafka-lineage serve --flink http://HOST:8081</Code>
            </Message>
          )
        }
      </Answered>
    </>
  );
}
