/** What to light. The server walks the graph, as only it knows which input of a node feeds which output. */

import type { Edge, Graph, Impact } from "../api/types";
import type { Folding } from "./fold";
import { lineOf } from "./picture";
import type { Spotlight } from "./scene";

export function lineageSpotlight(lineage: Pick<Graph, "nodes" | "edges">, folding: Folding): Spotlight {
  return {
    cards: new Map(lineage.nodes.map(({ id }) => [folding.foldOf.get(id) ?? id, ""])),
    lines: new Set(lineage.edges.map((edge) => lineOf(edge, folding))),
  };
}

export function columnSpotlight(column: string, sides: Impact[], edges: Edge[], folding: Folding): Spotlight {
  const light: Spotlight = { cards: new Map(), lines: new Set() };
  for (const { node, affected } of sides) {
    const reached = new Set([node.id, ...affected.map((hit) => hit.node.id)]);
    for (const hit of affected) {
      const folded = folding.foldOf.get(hit.node.id);
      const names = hit.columns?.join(", ") ?? "";
      light.cards.set(folded ?? hit.node.id, folded ? "" : hit.certain ? names : `perhaps ${names || "carries it"}`);
    }
    light.cards.set(node.id, column);
    for (const edge of edges) {
      if (reached.has(edge.source) && reached.has(edge.target)) light.lines.add(lineOf(edge, folding));
    }
  }
  return light;
}
