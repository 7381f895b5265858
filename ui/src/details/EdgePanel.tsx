import { statusOf } from "../api/client";
import { useDetails } from "../api/queries";
import type { Edge } from "../api/types";
import { ForgetButton } from "../editing/Forget";
import { count } from "../model/format";
import type { Picture } from "../model/picture";
import { selecting } from "../model/view";
import { EVIDENCE, holdsData, strongest } from "../model/words";
import { go, useView } from "../shell/navigation";
import { Facts, NodeLink, Note, Panel, Section } from "../widgets/parts";
import { Failed } from "../widgets/states";
import { Activity } from "./Activity";
import { edgeFacts } from "./facts";

export function EdgePanel({ edge, picture }: { edge: Edge; picture: Picture }) {
  const view = useView();
  const source = picture.nodes.find(({ id }) => id === edge.source)!;
  const target = picture.nodes.find(({ id }) => id === edge.target)!;
  // Asked of the client, as a topic's own list of readers may be cut short.
  const client = holdsData(source.type) ? target : source;
  const { data: details, error } = useDetails(view, client.id);
  const link = details && [...details.inputs, ...details.outputs].find((one) => one.edge.id === edge.id);
  const refused = strongest(edge.evidence) === "denied";
  return (
    <Panel
      title={`${source.name} → ${target.name}`}
      part={edge.id}
      subtitle={client === target ? "Read" : "Write"}
      onClose={() => go(selecting(""))}
    >
      {refused && (
        <Note tone="bad">The broker refused this, so no data moved. Grant the access, or stop the client.</Note>
      )}
      <Facts
        rows={[
          ["From", <NodeLink node={source} to={selecting(source.id)} />],
          ["To", <NodeLink node={target} to={selecting(target.id)} />],
          ...edgeFacts(edge),
          ["Runs", link?.schedule],
          ["Principals", client.principals.join(", ")],
          ["Groups", client === target && client.groups.join(", ")],
        ]}
      />
      {/* A comparison also draws edges whose ends have gone. */}
      {error && statusOf(error) !== 404 && <Failed what="Its activity is not known." error={error} />}
      {link && <Activity periods={link.activity} until={details.at} />}
      <Section title="Evidence">
        <ul className="reasons">
          {edge.evidence.map((kind) => (
            <li key={kind}>
              <b>{EVIDENCE[kind].label}.</b> {EVIDENCE[kind].meaning}
            </li>
          ))}
          {edge.requests > 0 && <li>Granted requests so far: {count(edge.requests)}. That is not a message count.</li>}
        </ul>
      </Section>
      {!view.at && (
        <ForgetButton kind="edge" id={edge.id} name={`${source.name} → ${target.name}`}>
          Forget this flow…
        </ForgetButton>
      )}
    </Panel>
  );
}
