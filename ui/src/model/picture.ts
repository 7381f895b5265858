/** Turns the API's answers into a scene. */

import type { Answer, Diff, Edge, Graph, Node } from "../api/types";
import type { Fold, Folding } from "./fold";
import { count, plural, rate } from "./format";
import { groupBy } from "./groupBy";
import { type Card, type Line, type Mark, type Scene, widthFor } from "./scene";
import { passageOf, strongest, TYPES } from "./words";

/** The nodes and edges that one answer brought. */
export interface Layer {
  /** The node that was expanded, if any. */
  name: string;
  nodes: Node[];
  edges: Edge[];
}

export interface Picture extends Answer {
  nodes: Node[];
  edges: Edge[];
  /** Each node is in the first layer that has it. */
  layers: Layer[];
  omitted: number;
  beyond: Map<string, NonNullable<Card["beyond"]>>;
  /** For nodes and edges, when two moments are compared. */
  marks: Map<string, Mark>;
}

const unique = <T extends { id: string }>(items: T[]) => [...new Map(items.map((item) => [item.id, item])).values()];

/** Unites a graph with the neighbours of each expanded node, and with the same graph at the start of `diff`. */
export function combine(
  graph: Graph,
  expanded: [id: string, neighbours: Graph][] = [],
  compared?: { earlier?: Graph; diff: Diff },
): Picture {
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
  const layers: Layer[] = [
    { name: "", nodes: unique([...(goneNodes ?? []), ...graph.nodes]), edges: unique([...goneEdges, ...graph.edges]) },
  ];
  const known = new Set(layers[0]!.nodes.map(({ id }) => id));
  for (const [name, { nodes, edges }] of expanded) {
    layers.push({ name, nodes: nodes.filter(({ id }) => !known.has(id)), edges });
    for (const { id } of nodes) known.add(id);
  }
  const edges = unique(layers.flatMap((layer) => layer.edges));
  const graphs = [graph, ...expanded.map(([, neighbours]) => neighbours)];
  return {
    at: graph.at,
    coverage: graph.coverage,
    warnings: graph.warnings,
    omitted: graphs.reduce((sum, { omitted }) => sum + omitted, 0),
    nodes: layers.flatMap((layer) => layer.nodes),
    edges,
    layers,
    marks,
    beyond: hiddenNeighbours(
      graphs,
      edges.filter(({ id }) => marks.get(id) !== "removed"),
    ),
  };
}

/** Each answer counts the neighbours that it left out, some of which another answer may have brought. */
function hiddenNeighbours(graphs: Graph[], drawn: Edge[]): Picture["beyond"] {
  const hidden: Picture["beyond"] = new Map();
  for (const graph of graphs) {
    const counts = new Map(Object.entries(graph.beyond ?? {}).map(([id, sides]) => [id, { ...sides }]));
    const own = new Set(graph.nodes.map(({ id }) => id));
    for (const edge of drawn) {
      const [source, target] = [counts.get(edge.source), counts.get(edge.target)];
      if (source?.outputs && !own.has(edge.target)) source.outputs--;
      if (target?.inputs && !own.has(edge.source)) target.inputs--;
    }
    for (const [id, { inputs, outputs }] of counts) {
      const other = hidden.get(id) ?? { inputs, outputs };
      hidden.set(id, { inputs: Math.max(inputs, other.inputs), outputs: Math.max(outputs, other.outputs) });
    }
  }
  return hidden;
}

/** How a node is doing. What its own system says of it counts before its traffic, which may be minutes old. */
export function standingOf({ state, status }: Node): { look: Exclude<Card["state"], "plain">; word: string } {
  if (state === "removed" || !status || /^(running|start|complete|finished|other)/i.test(status)) {
    return { look: state, word: state };
  }
  return { look: /fail|error|abort/i.test(status) ? "failed" : "paused", word: status.toLowerCase() };
}

/** The most telling thing about its condition, in a word or a number. Nothing, if it is simply active. */
function conditionOf(node: Node): string {
  const { look, word } = standingOf(node);
  if (node.rate && (look === "active" || look === "idle")) return rate(node.rate);
  return look === "active" ? "" : word;
}

function nodeCard(node: Node, picture: Picture, place: string | undefined): Card {
  const type = node.internal && node.type === "topic" ? "Internal" : TYPES[node.type].label;
  const condition = conditionOf(node);
  return {
    id: node.id,
    kind: node.type,
    title: node.name,
    subtitle: condition ? `${type} · ${condition}` : type,
    roomFor: `${type} · ${node.type === "topic" ? "00.0K/s ." : node.status ? "paused" : "idle"}`,
    state: standingOf(node).look,
    lines: place ? [place] : undefined,
    noted: node.notes.length > 0,
    mark: picture.marks.get(node.id),
    beyond: picture.beyond.get(node.id),
  };
}

export const foldTitle = ({ members, type }: Fold) => `${count(members.length)} ${TYPES[type].many}`;

function foldCard(folded: Fold, picture: Picture): Card {
  const looking = (look: string) => folded.members.filter((node) => standingOf(node).look === look).length;
  const [active, failed] = [looking("active"), looking("failed")];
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

/** A line to a stack seems to reach every member. If it does not, this says how many it does reach. */
function shareOf(edges: Edge[], { folds, foldOf }: Folding): string | undefined {
  const [sources, targets] = [edges[0]!.source, edges[0]!.target].map(
    (id) => folds.get(foldOf.get(id) ?? "")?.members.length ?? 1,
  ) as [number, number];
  const shown = passageOf(edges.flatMap((edge) => edge.evidence));
  const { length } = edges.filter((edge) => passageOf(edge.evidence) === shown);
  if (length === sources * targets) return undefined;
  return sources > 1 && targets > 1 ? plural(length, "edge") : `${count(length)} of ${count(sources * targets)}`;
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
      label: shareOf(edges, folding),
      mark: marks.size > 1 ? "changed" : [...marks][0],
    };
  });
  return { cards: [...cards, ...[...folding.folds.values()].map((one) => foldCard(one, picture))], lines };
}
