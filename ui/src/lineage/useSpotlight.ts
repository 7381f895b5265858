import { useMemo } from "react";
import { scopeOf, useApi, useImpact } from "../api/queries";
import type { Graph } from "../api/types";
import type { Folding } from "../model/fold";
import { lineOf, type Picture } from "../model/picture";
import { columnSpotlight, lineageSpotlight } from "../model/spotlight";
import type { View } from "../model/view";
import { NODE_LIMIT } from "./usePicture";

/** Lights all that is upstream and downstream of the chosen node, or of its chosen column. */
export function useSpotlight(view: View, picture: Picture, folding: Folding) {
  const { node, column, edge } = view;
  const drawn = picture.nodes.some(({ id }) => id === node);
  // In a node's own focus everything is its lineage, and nothing need stand out.
  const byNode = drawn && !column && (node !== view.focus || view.expand.length > 0);
  const around = useApi<Graph>("graph", { ...scopeOf(view), focus: node, limit: NODE_LIMIT }, { enabled: byNode });
  const upstream = useImpact(view, true, drawn && !!column);
  const downstream = useImpact(view, false, drawn && !!column);
  const [lineage, up, down] = [around.data, upstream.data, downstream.data];
  const error = byNode ? around.error : drawn && column ? (upstream.error ?? downstream.error) : null;
  const spotlight = useMemo(() => {
    if (byNode) return lineage && lineageSpotlight(lineage, folding);
    if (drawn && column) return up && down && columnSpotlight(column, [up, down], picture.edges, folding);
    const chosen = picture.edges.filter((one) => one.id === edge || lineOf(one, folding) === edge);
    const ends = new Set(chosen.flatMap(({ source, target }) => [source, target]));
    return chosen.length
      ? lineageSpotlight({ nodes: picture.nodes.filter(({ id }) => ends.has(id)), edges: chosen }, folding)
      : undefined;
  }, [byNode, drawn, column, edge, lineage, up, down, picture, folding]);
  return { spotlight, error };
}
