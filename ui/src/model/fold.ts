/** Folds many like neighbours into one counted node. */

import type { Edge, Node, NodeType } from "../api/types";
import { strongest } from "./words";

/** So many nodes of one type with the very same neighbours are folded. */
export const TWINS = 10;
/** So many of one type on one side of a node are folded, whatever else they touch. */
export const CROWD = 25;
/** A fold can make those behind it alike, and so on. */
const ROUNDS = 8;

export interface Fold {
  id: string;
  type: NodeType;
  members: Node[];
}

export interface Folding {
  folds: Map<string, Fold>;
  /** The fold of each node that is in one. */
  foldOf: Map<string, string>;
}

export const isFold = (id: string) => id.startsWith("fold-");

export function hash(text: string): string {
  let value = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) value = Math.imul(value ^ text.charCodeAt(index), 0x01000193);
  return (value >>> 0).toString(36);
}

/**
 * @param keep nodes that must stay in sight
 * @param unfolded ids of folds that the user has opened
 * @param variant nodes that differ in this are never alike
 */
export function fold(
  nodes: Node[],
  edges: Edge[],
  keep: ReadonlySet<string>,
  unfolded: readonly string[] = [],
  variant: (node: Node) => string = () => "",
): Folding {
  const folding: Folding = { folds: new Map(), foldOf: new Map() };
  const free = new Map(nodes.filter((node) => !keep.has(node.id)).map((node) => [node.id, node]));

  const gather = (groups: Map<string, Set<Node>>, least: number) => {
    const large = [...groups].filter(([, group]) => group.size >= least);
    for (const [key, group] of large.sort((a, b) => b[1].size - a[1].size || a[0].localeCompare(b[0]))) {
      const members = [...group].filter((node) => free.has(node.id));
      if (members.length < least) continue;
      const id = `fold-${hash(key)}`;
      for (const node of members) free.delete(node.id);
      if (unfolded.includes(id)) continue;
      folding.folds.set(id, { id, type: members[0]!.type, members });
      for (const node of members) folding.foldOf.set(node.id, id);
    }
  };

  for (let round = 0, before = -1; round < ROUNDS && before !== free.size; round++) {
    before = free.size;
    const sides = new Map([...free.keys()].map((id) => [id, new Set<string>()]));
    for (const edge of edges) {
      const evidence = strongest(edge.evidence);
      const flow = evidence === "denied" || evidence === "permitted" ? evidence : "flow";
      sides.get(edge.target)?.add(`from ${folding.foldOf.get(edge.source) ?? edge.source} ${flow}`);
      sides.get(edge.source)?.add(`to ${folding.foldOf.get(edge.target) ?? edge.target} ${flow}`);
    }
    const crowds = new Map<string, Set<Node>>();
    const twins = new Map<string, Set<Node>>();
    for (const node of free.values()) {
      const kind = `${node.type} ${variant(node)}`;
      const own = [...sides.get(node.id)!].sort();
      for (const side of own) join(crowds, `${kind} ${side}`, node);
      join(twins, `${kind} ${own.join()}`, node);
    }
    gather(crowds, CROWD);
    gather(twins, TWINS);
  }
  return folding;
}

function join(groups: Map<string, Set<Node>>, key: string, node: Node) {
  groups.set(key, (groups.get(key) ?? new Set<Node>()).add(node));
}
