import { ArrowLeft } from "lucide-react";
import { useApi } from "../api/queries";
import type { Retirement } from "../api/types";
import { placeOf } from "../model/picture";
import { focusing, HOME } from "../model/view";
import { useView } from "../shell/navigation";
import { Warnings } from "../shell/Warnings";
import { PastNotice } from "../time/past";
import { Icon } from "../widgets/Icon";
import { Link } from "../widgets/Link";
import { useTitle } from "../widgets/parts";
import { PeriodSelect } from "../widgets/PeriodSelect";
import { Answered } from "../widgets/states";
import { CoverageChart } from "./CoverageChart";
import { Plan } from "./Plan";
import { Proofs } from "./Proofs";
import { InCluster, Users } from "./Users";
import { Verdict } from "./Verdict";

export function RetirePage() {
  const { topic, at, since } = useView();
  const asked = useApi<Retirement>("retire", { topic, at, since }, { everyMs: 10_000 });
  // People delete on this verdict, so one that could not be renewed is not left standing.
  const query = asked.error ? { ...asked, data: undefined } : asked;
  const answer = query.data;
  const title = `Retire ${asked.data?.node.name ?? topic}`;
  useTitle(title);
  return (
    <>
      <section className="toolbar" aria-label="Topic">
        <Link className="button" to={focusing(HOME, answer?.node ?? { id: topic })}>
          <ArrowLeft size={15} aria-hidden /> Topic graph
        </Link>
        <Icon kind="topic" small />
        <h2>{title}</h2>
        {answer && <span className="tag">{placeOf(answer.node, answer)}</span>}
        <div className="toolbar-end">
          <PeriodSelect />
        </div>
      </section>
      <PastNotice />
      {answer && <Warnings answer={answer} />}
      <Answered query={query}>
        {(retirement) => (
          <div className="scroller">
            <div className="page retire">
              <Verdict gate={retirement.gate} />
              <div className="stack">
                <Proofs gate={retirement.gate} />
                <CoverageChart cluster={retirement.node.namespace} />
              </div>
              <div className="stack">
                <Users retirement={retirement} />
                <InCluster retirement={retirement} />
              </div>
              <Plan retirement={retirement} />
            </div>
          </div>
        )}
      </Answered>
    </>
  );
}
