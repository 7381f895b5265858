import { Archive, Crosshair, Expand, Zap } from "lucide-react";
import { statusOf } from "../api/client";
import { nodePath, useApi, useDetails } from "../api/queries";
import type { Details, Node } from "../api/types";
import { focusing, fresh, isFiltered, retiring, selecting } from "../model/view";
import { TYPES } from "../model/words";
import { go, useView } from "../shell/navigation";
import { NotYet } from "../time/past";
import { Link, Tabs } from "../widgets/Link";
import { Panel, StateOf } from "../widgets/parts";
import { Answered } from "../widgets/states";
import { ImpactView } from "./ImpactView";
import { NodeDetails } from "./NodeDetails";

/** `known` is the node as the picture has it, to show until its details come. */
export function NodePanel({ id, known }: { id: string; known: Node | undefined }) {
  const view = useView();
  const details = useDetails(view, id);
  const tooEarly = !!view.at && statusOf(details.error) === 404;
  const later = useApi<Details>(nodePath(id), {}, { enabled: tooEarly }).data;
  const node = details.data ?? known;
  const tabs = { "": "Details", impact: "Impact", upstream: "Upstream" };
  const top = node && (
    <>
      <div className="panel-actions">
        {node.type === "flink-job" && (
          <Link className="button primary" to={{ ...fresh(view), at: "", page: "flink", job: node.name }}>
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
        {known && (view.focus ? view.focus !== id : isFiltered(view)) && !view.expand.includes(id) && (
          <Link
            className="button"
            to={{ expand: [...view.expand, id] }}
            title="Add all of its neighbours to the picture"
          >
            <Expand size={15} aria-hidden /> Expand
          </Link>
        )}
        {node.type === "topic" && (
          <Link className="button" to={retiring(id)} title="Whether it can be deleted, and how">
            <Archive size={15} aria-hidden /> Retire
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
      title={(node ?? later)?.name ?? "Node"}
      kind={node?.type}
      subtitle={
        node && (
          <>
            {TYPES[node.type].label} <StateOf node={node} />
          </>
        )
      }
      top={top}
      part={`${id} ${view.tab}`}
      onClose={() => go(selecting(""))}
    >
      {tooEarly && later ? (
        <NotYet node={later} />
      ) : (
        <Answered query={details}>
          {(answer) =>
            view.tab === "impact" || view.tab === "upstream" ? (
              <ImpactView key={id} node={answer} upstream={view.tab === "upstream"} />
            ) : (
              <NodeDetails key={id} node={answer} />
            )
          }
        </Answered>
      )}
    </Panel>
  );
}
