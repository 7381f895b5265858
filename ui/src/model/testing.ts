/** Graphs for tests, written as chains such as `"app > topic > reader"`. */

import type { Edge, Graph, Node } from "../api/types";

export function nodeNamed(name: string, more: Partial<Node> = {}): Node {
  return {
    ...{ id: name, name, type: name.startsWith("t") ? "topic" : "application", namespace: "prod", state: "active" },
    ...{ internal: false, tool: false, first_seen: null, last_seen: null, owner: null, status: null },
    ...{ rate: null, partitions: null, principals: [], client_ids: [], groups: [], tags: [], notes: [], why: [] },
    ...more,
  };
}

export function edgeBetween(source: string, target: string, more: Partial<Edge> = {}): Edge {
  const times = { first_seen: null, last_seen: null };
  return {
    id: `${source}>${target}`,
    source,
    target,
    state: "active",
    evidence: ["seen"],
    requests: 1,
    rate: null,
    lag: null,
    ...times,
    ...more,
  };
}

/** Names that start with `t` are topics. */
export function graphOf(...chains: string[]): Graph {
  const paths = chains.map((chain) => chain.split(" > "));
  const edges = paths.flatMap((path) => path.slice(1).map((target, index) => edgeBetween(path[index]!, target)));
  return {
    ...{ at: "2026-01-05T08:00:00Z", coverage: [], warnings: [], omitted: 0 },
    nodes: [...new Set(paths.flat())].map((name) => nodeNamed(name)),
    edges: [...new Map(edges.map((edge) => [edge.id, edge])).values()],
  };
}

export const times = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));
