import type { Edge } from "../api/types";
import type { Folding } from "../model/fold";
import { count, plural } from "../model/format";
import { foldTitle, type Picture } from "../model/picture";
import { sortedBy } from "../model/sort";
import { selecting } from "../model/view";
import { EVIDENCE, holdsData, passageOf, strongest } from "../model/words";
import { go } from "../shell/navigation";
import { Link } from "../widgets/Link";
import { Panel } from "../widgets/parts";
import { Some } from "../widgets/Some";

/** The edges that one line to a stack stands for. */
export function BundlePanel({ edges, picture, folding }: { edges: Edge[]; picture: Picture; folding: Folding }) {
  const nodes = new Map(picture.nodes.map((node) => [node.id, node]));
  const first = edges[0]!;
  const stackOf = (id: string) => folding.folds.get(folding.foldOf.get(id) ?? "");
  const titleOf = (id: string) => (stackOf(id) ? foldTitle(stackOf(id)!) : nodes.get(id)!.name);
  const nameOf = (edge: Edge) =>
    [edge.source, edge.target].flatMap((id) => (stackOf(id) ? nodes.get(id)!.name : [])).join(" → ");

  const reads = holdsData(nodes.get(first.source)!.type);
  const flows = edges.filter((edge) => passageOf(edge.evidence) === "flow");
  const share = (end: "source" | "target") =>
    stackOf(first[end])
      ? `${count(new Set(flows.map((edge) => edge[end])).size)} of the ${titleOf(first[end])}`
      : titleOf(first[end]);
  const [client, data] = reads ? (["target", "source"] as const) : (["source", "target"] as const);
  const verb = (reads ? "read" : "write") + (stackOf(first[client]) ? "" : "s");
  return (
    <Panel
      title={`${titleOf(first.source)} → ${titleOf(first.target)}`}
      subtitle={`${plural(edges.length, "edge")}, drawn as one`}
      onClose={() => go(selecting(""))}
    >
      <p>{flows.length ? `${share(client)} ${verb} ${share(data)}.` : "No data is known to move along them."}</p>
      <Some items={sortedBy(edges, nameOf)} first={50}>
        {(edge) => (
          <div className="spread">
            <Link className="node-link" to={{ ...selecting(""), edge: edge.id }}>
              {nameOf(edge)}
            </Link>
            <small className="nowrap">
              {strongest(edge.evidence) === "seen"
                ? edge.state
                : EVIDENCE[strongest(edge.evidence)].label.toLowerCase()}
            </small>
          </div>
        )}
      </Some>
    </Panel>
  );
}
