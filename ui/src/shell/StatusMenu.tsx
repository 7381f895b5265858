import type { Connection } from "../api/changes";
import { type Asked, useStatus } from "../api/queries";
import type { Status } from "../api/types";
import { count, moment, sentence, span } from "../model/format";
import { Menu } from "../widgets/Menu";
import { Facts, Section } from "../widgets/parts";
import { Failed } from "../widgets/states";
import { useView } from "./navigation";

const SOURCES: Record<string, string> = {
  audit: "Audit log",
  kafka: "Kafka admin API",
  connect: "Kafka Connect",
  ksql: "ksqlDB",
  schemas: "Schema Registry",
  openlineage: "OpenLineage",
};

/** A source's name is its kind, then a colon and its address. */
function titleOf(name: string): string {
  const kind = name.split(":")[0]!;
  return SOURCES[kind] ?? sentence(kind);
}

function summary(
  connection: Connection,
  { data: status, error }: Asked<Status>,
  past: boolean,
): [dot: string, words: string] {
  if (connection === "disconnected") return ["failed", "Disconnected"];
  if (error) return ["stale", "Status unknown"];
  if (!status || connection !== "connected") return ["idle", "Connecting"];
  if (!status.ready) return ["stale", "Catching up"];
  if (status.sources.some((source) => source.state !== "ok")) return ["stale", "Stale"];
  if (past) return ["idle", "Past"];
  return status.live ? ["active", "Live"] : ["idle", "Saved files"];
}

export function StatusMenu({ connection }: { connection: Connection }) {
  const query = useStatus();
  const status = query.data;
  const [dot, words] = summary(connection, query, !!useView().at);
  return (
    <Menu
      label="Sources and their freshness"
      side="below end"
      className="button quiet"
      button={
        <>
          <i className={`dot ${dot}`} /> {words}
        </>
      }
    >
      <div className="status">
        {query.error && <Failed what="The status could not be read." error={query.error} />}
        <Section title="Sources">
          {status?.sources.length === 0 && <p className="muted">No source has reported yet.</p>}
          <ul className="rows">
            {status?.sources.map((source) => (
              <li key={source.name}>
                <div className="spread">
                  <b>{titleOf(source.name)}</b>
                  <span className="state">
                    <i className={`dot ${{ ok: "active", silent: "stale", failing: "failed" }[source.state]}`} />
                    {source.state}
                  </span>
                </div>
                <p className="mono muted">{source.name.split(":").slice(1).join(":")}</p>
                <small>
                  Last heard {status.live ? `${span(source.age_seconds * 1000)} ago` : moment(source.last_seen)}
                </small>
                {source.error && <p className="error">{source.error}</p>}
              </li>
            ))}
          </ul>
        </Section>
        {status && (
          <Section title="Server" aside={<a href="./swagger-ui.html">API reference</a>}>
            <Facts
              rows={[
                ["Version", status.version],
                ["Facts", count(status.facts)],
                ["Idle after", span(status.window_seconds * 1000)],
                ...Object.entries(status.backlog).map(([stage, size]): [string, string] => [
                  sentence(stage),
                  `${count(size)} waiting`,
                ]),
                ["Dead letters", !!status.dead_letters && count(status.dead_letters)],
                ["You are", status.user !== "anonymous" && status.user],
              ]}
            />
          </Section>
        )}
      </div>
    </Menu>
  );
}
