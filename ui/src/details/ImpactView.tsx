import { useApi, useImpact } from "../api/queries";
import type { Details, Hit, Impact } from "../api/types";
import { showing } from "../lineage/onScreen";
import { count, moment, plural } from "../model/format";
import { groupBy } from "../model/groupBy";
import { retiring } from "../model/view";
import { Verdict } from "../retire/Verdict";
import { useView } from "../shell/navigation";
import { downloadCsv } from "../widgets/download";
import { Link } from "../widgets/Link";
import { Facts, NodeLink, Note, Section, StateOf } from "../widgets/parts";
import { Some } from "../widgets/Some";
import { Answered, Failed } from "../widgets/states";

export function ImpactView({ node, upstream }: { node: Details; upstream: boolean }) {
  const view = useView();
  const impact = useImpact(view, upstream);
  const gated = node.type === "topic" && !upstream && !view.at && !view.column;
  return (
    <>
      {gated && <Gate id={node.id} />}
      <Answered query={impact}>
        {(answer) => <Hits impact={answer} upstream={upstream} column={view.column} />}
      </Answered>
    </>
  );
}

/** The verdict of `impact --fail-if-used`. It ignores the page's time limit, which could hide a user. */
function Gate({ id }: { id: string }) {
  const { data, error } = useApi<Impact>("impact", { node: id, fail_if_used: true, depth: 1, limit: 1 });
  if (error) return <Failed what="There is no verdict." error={error} />;
  if (!data?.gate) return <Note tone="info">Checking whether it is in use…</Note>;
  return (
    <Verdict gate={data.gate}>
      {data.gate.verdict === "unknown" && data.gate.blockers.map(({ message }) => `${message} `)}
      <Link to={retiring(id)}>See the checks</Link>
    </Verdict>
  );
}

const rowsOf = (hits: Hit[]) => [
  ["type", "name", "namespace", "state", "owner", "distance", "certain", "last_use", "doubt"],
  ...hits.map(({ node, ...hit }) => [
    node.type,
    node.name,
    node.namespace,
    node.state,
    node.owner,
    hit.distance,
    hit.certain,
    hit.last_use,
    hit.doubt,
  ]),
];

function Hits({
  impact: { node, affected, omitted, coverage },
  upstream,
  column,
}: {
  impact: Impact;
  upstream: boolean;
  column: string;
}) {
  const names = new Map([node, ...affected.map((hit) => hit.node)].map(({ id, name }) => [id, name]));
  const owners = [...new Set(affected.flatMap((hit) => hit.node.owner ?? []))].sort();
  const doubtful = affected.filter((hit) => !hit.certain).length;
  const subject = column ? `column ${column}` : "it";
  const total = affected.length + omitted;
  const blind = coverage.find(({ cluster }) => cluster === node.namespace)?.[upstream ? "writers" : "readers"] ?? "all";
  return (
    <>
      <div className="spread">
        <b>
          {upstream
            ? `${plural(total, "node feeds", "nodes feed")} ${subject}`
            : `${plural(total, "node depends", "nodes depend")} on ${subject}`}
        </b>
        {total > 0 && (
          <button className="text-button" onClick={() => downloadCsv("impact", rowsOf(affected))}>
            CSV
          </button>
        )}
      </div>
      {blind !== "all" && (
        <Note>
          There may be more:{" "}
          {blind === "groups" ? "only consumer groups can" : `no ${upstream ? "writers" : "readers"} can`} be seen on
          this cluster.
        </Note>
      )}
      <Facts
        rows={[
          ["Owners", owners.join(", ")],
          ["Uncertain", doubtful > 0 && count(doubtful)],
        ]}
      />
      {omitted > 0 && (
        <Note tone="info">
          The furthest {count(omitted)} are not listed. <code>kafka-lineage impact</code> lists them all.
        </Note>
      )}
      <Some items={[...groupBy(affected, (hit) => hit.distance)]} first={12} className="stack">
        {([distance, hits]) => (
          <Section title={distance === 1 ? "Directly" : `${distance} steps away`}>
            <Some items={hits} first={10}>
              {(hit) => (
                <>
                  <div className="spread">
                    <NodeLink node={hit.node} to={showing(hit.node)} />
                    {hit.certain ? <StateOf node={hit.node} /> : <span className="tag warn">uncertain</span>}
                  </div>
                  <small className="indented">
                    {[
                      hit.columns?.join(", "),
                      distance > 1 && names.has(hit.through) && `through ${names.get(hit.through)}`,
                      hit.node.owner && `owner ${hit.node.owner}`,
                      hit.node.state !== "active" && hit.last_use && `last used ${moment(hit.last_use)}`,
                      hit.doubt,
                    ]
                      .filter(Boolean)
                      .join(" · ")}
                  </small>
                </>
              )}
            </Some>
          </Section>
        )}
      </Some>
    </>
  );
}
