import type { Connection } from "../api/changes";
import { useStatus } from "../api/queries";
import type { Status } from "../api/types";
import { count, moment, sentence, span } from "../model/format";
import { Menu } from "../widgets/Menu";
import { Facts, Section } from "../widgets/parts";
import { useView } from "./navigation";

function summary(connection: Connection, status: Status | undefined, past: boolean): [dot: string, words: string] {
  if (connection === "disconnected") return ["failed", "Disconnected"];
  if (!status || connection !== "connected") return ["idle", "Connecting"];
  if (!status.ready) return ["stale", "Catching up"];
  if (status.sources.some((source) => source.state !== "ok")) return ["stale", "Stale"];
  if (past) return ["idle", "Past"];
  return status.live ? ["active", "Live"] : ["idle", "Saved files"];
}

export function StatusMenu({ connection }: { connection: Connection }) {
  const status = useStatus().data;
  const [dot, words] = summary(connection, status, !!useView().at);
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
        <Section title="Sources">
          {!status?.sources.length && <p className="muted">No source has reported yet.</p>}
          <ul className="rows">
            {status?.sources.map((source) => (
              <li key={source.name}>
                <div className="spread">
                  <b>{source.name}</b>
                  <span className="state">
                    <i className={`dot ${{ ok: "active", silent: "stale", failing: "failed" }[source.state]}`} />
                    {source.state}
                  </span>
                </div>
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
