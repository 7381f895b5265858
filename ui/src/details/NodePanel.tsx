import { Crosshair, Expand, Zap } from "lucide-react";
import { useDetails } from "../api/queries";
import type { Node } from "../api/types";
import { focusing, fresh, selecting } from "../model/view";
import { TYPES } from "../model/words";
import { go, useView } from "../shell/navigation";
import { Link, Tabs } from "../widgets/Link";
import { Panel, StateOf } from "../widgets/parts";
import { Answered } from "../widgets/states";
import { ImpactView } from "./ImpactView";
import { NodeDetails } from "./NodeDetails";

/** `known` is the node as the picture has it, to show until its details come. */
export function NodePanel({ id, known }: { id: string; known: Node | undefined }) {
  const view = useView();
  const details = useDetails(view, id);
  const node = details.data ?? known;
  const tabs = { "": "Details", impact: "Impact", upstream: "Upstream" };
  const top = node && (
    <>
      <div className="panel-actions">
        {node.type === "flink-job" && (
          <Link className="button primary" to={{ ...fresh(view), page: "flink", job: node.name }}>
            <Zap size={15} aria-hidden /> Open job
          </Link>
        )}
        {view.focus !== id && (
          <Link
            className="button"
            to={{ ...focusing(view, node), tab: view.tab }}
            title="Show only its upstream and downstream"
          >
            <Crosshair size={15} aria-hidden /> Focus
          </Link>
        )}
        {view.focus && view.focus !== id && !view.expand.includes(id) && (
          <Link
            className="button"
            to={{ expand: [...view.expand, id] }}
            title="Add all of its neighbours to the picture"
          >
            <Expand size={15} aria-hidden /> Expand
          </Link>
        )}
      </div>
      <Tabs
        label="About this node"
        tabs={Object.entries(tabs).map(([tab, name]) => ({ name, to: { tab }, current: view.tab === tab }))}
      />
    </>
  );
  return (
    <Panel
      title={node?.name ?? "Node"}
      kind={node?.type}
      subtitle={
        node && (
          <>
            {TYPES[node.type].label} <StateOf node={node} />
          </>
        )
      }
      top={top}
      onClose={() => go(selecting(""))}
    >
      <Answered query={details}>
        {(answer) =>
          view.tab === "impact" || view.tab === "upstream" ? (
            <ImpactView key={id} node={answer} upstream={view.tab === "upstream"} />
          ) : (
            <NodeDetails key={id} node={answer} />
          )
        }
      </Answered>
    </Panel>
  );
}
