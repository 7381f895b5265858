/** Turns the API's answers into a scene. */

import type { Answer, Diff, Edge, Graph, Node } from "../api/types";
import type { Fold, Folding } from "./fold";
import { count, rate } from "./format";
import { groupBy } from "./groupBy";
import { type Card, type Line, type Mark, type Scene, widthFor } from "./scene";
import { strongest, TYPES } from "./words";

export interface Picture extends Answer {
  nodes: Node[];
  edges: Edge[];
  omitted: number;
  beyond: Map<string, NonNullable<Card["beyond"]>>;
  /** For nodes and edges, when two moments are compared. */
  marks: Map<string, Mark>;
}

const unique = <T extends { id: string }>(items: T[]) => [...new Map(items.map((item) => [item.id, item])).values()];

/** Unites a graph with expanded neighbours, and with the same graph as it stood at the start of `diff`. */
export function combine(graph: Graph, expanded?: Graph, compared?: { earlier?: Graph; diff: Diff }): Picture {
  const current = {
    nodes: [...(expanded?.nodes ?? []), ...graph.nodes],
    edges: [...(expanded?.edges ?? []), ...graph.edges],
  };
  const marks = new Map<string, Mark>();
  if (compared) {
    const { added, removed, changed } = compared.diff;
    for (const { id } of changed) marks.set(id, "changed");
    for (const { id } of [...added.nodes, ...added.edges]) marks.set(id, "added");
    for (const { id } of [...removed.nodes, ...removed.edges]) marks.set(id, "removed");
  }
  // What went is taken from the earlier graph, which has the same focus and filters, and so are the ends of its edges.
  const goneEdges = compared?.earlier?.edges.filter((edge) => marks.get(edge.id) === "removed") ?? [];
  const ends = new Set(goneEdges.flatMap((edge) => [edge.source, edge.target]));
  const goneNodes = compared?.earlier?.nodes.filter((node) => marks.get(node.id) === "removed" || ends.has(node.id));
  const nodes = unique([...(goneNodes ?? []), ...current.nodes]);
  const known = new Set(nodes.map((node) => node.id));
  const edges = unique([...goneEdges, ...current.edges]).filter(
    (edge) => known.has(edge.source) && known.has(edge.target),
  );
  return {
    at: graph.at,
    coverage: graph.coverage,
    warnings: graph.warnings,
    omitted: graph.omitted + (expanded?.omitted ?? 0),
    nodes,
    edges,
    marks,
    beyond: hiddenNeighbours(expanded ? [graph, expanded] : [graph], edges),
  };
}

/** Each answer counts what it left out itself, some of which another answer may have brought. */
function hiddenNeighbours(graphs: Graph[], drawn: Edge[]): Picture["beyond"] {
  const hidden: Picture["beyond"] = new Map();
  for (const graph of graphs) {
    const counts = new Map(Object.entries(graph.beyond ?? {}).map(([id, sides]) => [id, { ...sides }]));
    const own = new Set(graph.edges.map((edge) => edge.id));
    for (const edge of drawn.filter(({ id }) => !own.has(id))) {
      const [source, target] = [counts.get(edge.source), counts.get(edge.target)];
      if (source?.outputs) source.outputs--;
      if (target?.inputs) target.inputs--;
    }
    for (const [id, sides] of counts) hidden.set(id, sides);
  }
  return hidden;
}

export const hasFailed = (node: Node) => node.state !== "removed" && /fail|error|abort/i.test(node.status ?? "");

/** The most telling thing about its condition, in a word or a number. Nothing, if it is simply active. */
function conditionOf(node: Node): string {
  if (node.state === "removed") return "removed";
  if (node.status && !/^(running|start|complete|finished)/i.test(node.status)) return node.status.toLowerCase();
  if (node.rate) return rate(node.rate);
  return node.state === "idle" ? "idle" : "";
}

function nodeCard(node: Node, picture: Picture, place: string | undefined): Card {
  const type = node.internal && node.type === "topic" ? "Internal" : TYPES[node.type].label;
  const condition = conditionOf(node);
  return {
    id: node.id,
    kind: node.type,
    title: node.name,
    subtitle: condition ? `${type} · ${condition}` : type,
    roomFor: `${type} · ${node.type === "topic" ? "00.0K/s ." : "idle"}`,
    state: hasFailed(node) ? "failed" : node.state,
    lines: place ? [place] : undefined,
    noted: node.notes.length > 0,
    mark: picture.marks.get(node.id),
    beyond: picture.beyond.get(node.id),
  };
}

export const foldTitle = ({ members, type }: Fold) => `${count(members.length)} ${TYPES[type].many}`;

function foldCard(folded: Fold, picture: Picture): Card {
  const active = folded.members.filter((node) => node.state === "active").length;
  const failed = folded.members.filter(hasFailed).length;
  const hidden = (side: "inputs" | "outputs") =>
    folded.members.reduce((sum, node) => sum + (picture.beyond.get(node.id)?.[side] ?? 0), 0);
  return {
    id: folded.id,
    kind: folded.type,
    title: foldTitle(folded),
    subtitle: failed ? `${count(failed)} failed` : `${count(active)} active`,
    state: failed ? "failed" : active ? "active" : "idle",
    stacked: true,
    mark: picture.marks.get(folded.members[0]!.id),
    beyond: { inputs: hidden("inputs"), outputs: hidden("outputs") },
  };
}

/** The id of the line that draws an edge: its own, unless an end is folded. */
export function lineOf(edge: Edge, { foldOf }: Folding): string {
  const [source, target] = [foldOf.get(edge.source), foldOf.get(edge.target)];
  return source || target ? `${source ?? edge.source}~${target ?? edge.target}` : edge.id;
}

export const placeOf = (node: Pick<Node, "namespace">, answer: Pick<Answer, "coverage">) =>
  answer.coverage.find(({ cluster }) => cluster === node.namespace)?.alias ?? node.namespace;

export function sceneOf(picture: Picture, folding: Folding): Scene {
  const shown = picture.nodes.filter((node) => !folding.foldOf.has(node.id));
  // Namesakes in different clusters or databases must be told apart at a glance.
  const namesakes = groupBy(shown, (node) => `${node.type} ${node.name}`);
  const cards = shown.map((node) => {
    const ambiguous = namesakes.get(`${node.type} ${node.name}`)!.some((other) => other.namespace !== node.namespace);
    return nodeCard(node, picture, ambiguous ? placeOf(node, picture) : undefined);
  });
  const lines = [...groupBy(picture.edges, (edge) => lineOf(edge, folding))].map(([id, edges]): Line => {
    const first = edges[0]!;
    const marks = new Set(edges.map((edge) => picture.marks.get(edge.id)));
    return {
      id,
      source: folding.foldOf.get(first.source) ?? first.source,
      target: folding.foldOf.get(first.target) ?? first.target,
      evidence: strongest(edges.flatMap((edge) => edge.evidence)),
      width: widthFor(edges.reduce((sum, edge) => sum + (edge.rate ?? 0), 0)),
      faded: edges.every((edge) => edge.state !== "active"),
      mark: marks.size > 1 ? "changed" : [...marks][0],
    };
  });
  return { cards: [...cards, ...[...folding.folds.values()].map((one) => foldCard(one, picture))], lines };
}
