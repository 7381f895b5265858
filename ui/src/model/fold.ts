/** Folds many like neighbours into one counted node. What is folded follows from the picture and the view alone. */

import type { Edge, Node, NodeType } from "../api/types";
import type { Picture } from "./picture";
import type { View } from "./view";
import { passageOf } from "./words";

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

const foldingOf = (folds: Fold[]): Folding => ({
  folds: new Map(folds.map((one) => [one.id, one])),
  foldOf: new Map(folds.flatMap(({ id, members }) => members.map((node) => [node.id, id] as const))),
});

/** Each layer is folded by itself, so that an expansion neither splits an earlier stack nor hides an earlier card. */
export const fold = ({ layers, marks }: Picture, focus: string): Folding =>
  foldingOf(
    layers.flatMap(({ name, nodes, edges }) =>
      foldsAmong(
        nodes.filter(({ id }) => id !== focus),
        edges,
        ({ id }) => `${name} ${marks.get(id) ?? ""}`,
      ),
    ),
  );

/** Nodes that differ in their `variant` are never alike. */
function foldsAmong(nodes: Node[], edges: Edge[], variant: (node: Node) => string): Fold[] {
  const folds: Fold[] = [];
  const foldOf = new Map<string, string>();
  const free = new Map(nodes.map((node) => [node.id, node]));

  const gather = (groups: Map<string, Set<Node>>, least: number) => {
    const large = [...groups].filter(([, group]) => group.size >= least);
    for (const [key, group] of large.sort((a, b) => b[1].size - a[1].size || (a[0] < b[0] ? -1 : 1))) {
      const members = [...group].filter((node) => free.has(node.id));
      if (members.length < least) continue;
      const id = `fold-${hash(key)}`;
      folds.push({ id, type: members[0]!.type, members });
      for (const node of members) {
        free.delete(node.id);
        foldOf.set(node.id, id);
      }
    }
  };

  for (let round = 0, before = -1; round < ROUNDS && before !== free.size; round++) {
    before = free.size;
    const sides = new Map([...free.keys()].map((id) => [id, new Set<string>()]));
    for (const edge of edges) {
      const passage = passageOf(edge.evidence);
      sides.get(edge.target)?.add(`from ${foldOf.get(edge.source) ?? edge.source} ${passage}`);
      sides.get(edge.source)?.add(`to ${foldOf.get(edge.target) ?? edge.target} ${passage}`);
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
  return folds;
}

function join(groups: Map<string, Set<Node>>, key: string, node: Node) {
  groups.set(key, (groups.get(key) ?? new Set<Node>()).add(node));
}

/** The folds that the view opens, and the folded nodes that it must show. */
export function openedBy(view: View, { edges }: Picture, { foldOf }: Folding): string[] {
  const chosen = edges.find(({ id }) => id === view.edge);
  const ends = chosen ? [chosen.source, chosen.target] : view.edge.split("~");
  return [...view.unfold, ...[view.node, ...ends, ...view.expand, ...view.keep].filter((id) => foldOf.has(id))];
}

/** Opens folds, and takes nodes out of theirs. The other folds stay as they are. */
export function opening({ folds }: Folding, ids: string[]): Folding {
  const open = new Set(ids);
  return foldingOf(
    [...folds.values()]
      .map((one) => ({ ...one, members: one.members.filter(({ id }) => !open.has(id)) }))
      .filter(({ id, members }) => !open.has(id) && members.length > 1),
  );
}

/** The change of view that keeps the `drawn` nodes out of these folds, if any of them is in one. */
export function keeping(drawn: ReadonlySet<string>, { folds }: Folding, view: View) {
  const [keep, unfold] = [[...view.keep], [...view.unfold]];
  for (const { id, members } of folds.values()) {
    const hidden = members.map((node) => node.id).filter((one) => drawn.has(one));
    // An address has no room for the ids of a whole crowd.
    if (hidden.length > CROWD) unfold.push(id);
    else keep.push(...hidden);
  }
  return keep.length + unfold.length > view.keep.length + view.unfold.length ? { keep, unfold } : undefined;
}
