import { expect, test } from "vitest";
import { CROWD, fold, keeping, openedBy, opening, TWINS } from "./fold";
import { combine, sceneOf } from "./picture";
import { edgeBetween, graphOf, nodeNamed, times } from "./testing";
import { HOME } from "./view";

function folded(graph, keep = [], unfold = [], expanded = [], edge = "") {
  const picture = combine(graph, expanded);
  const folding = fold(picture, "t");
  const view = { ...HOME, keep, unfold, edge, expand: expanded.map(([id]) => id) };
  return sceneOf(picture, opening(folding, openedBy(view, picture, folding)));
}
const labels = (scene) => scene.lines.flatMap((line) => line.label ?? []).sort();
const titles = (scene) => scene.cards.map((card) => card.title).sort();
const readers = (length) => times(length, (n) => `t > app${n}`);

test("a thousand readers are one counted card on one line", () => {
  const scene = folded(graphOf("writer > t", ...readers(1000)));
  expect(titles(scene)).toEqual(["1,000 applications", "t", "writer"]);
  expect(scene.lines).toHaveLength(2);
});

test("a few readers stay in sight", () => {
  expect(folded(graphOf(...readers(TWINS - 1))).cards).toHaveLength(TWINS);
  expect(folded(graphOf(...readers(TWINS))).cards).toHaveLength(2);
});

test("readers that each write elsewhere fold only as a crowd, and their topics with them", () => {
  const chains = (length) => graphOf(...times(length, (n) => `t > app${n} > t${n}`));
  expect(folded(chains(CROWD - 1)).cards).toHaveLength(2 * CROWD - 1);
  expect(titles(folded(chains(CROWD)))).toEqual([`${CROWD} applications`, `${CROWD} topics`, "t"]);
});

test("writers, readers and refused clients never share a card", () => {
  const graph = graphOf(...readers(30), ...times(31, (n) => `writer${n} > t`));
  graph.nodes.push(...times(32, (n) => nodeNamed(`refused${n}`)));
  graph.edges.push(...times(32, (n) => edgeBetween("t", `refused${n}`, { evidence: ["denied"] })));
  const scene = folded(graph);
  expect(titles(scene)).toEqual(["30 applications", "31 applications", "32 applications", "t"]);
  expect(scene.lines.map((line) => line.evidence).sort()).toEqual(["denied", "seen", "seen"]);
});

test("a kept node stays out of its fold", () => {
  expect(titles(folded(graphOf(...readers(40)), ["app7"]))).toEqual(["39 applications", "app7", "t"]);
});

test("a fold keeps its id as it grows, and opens by it", () => {
  const idOf = (length) => folded(graphOf(...readers(length))).cards.find((card) => card.stacked).id;
  expect(idOf(41)).toBe(idOf(40));
  expect(folded(graphOf(...readers(40)), [], [idOf(40)]).cards).toHaveLength(41);
});

test("a fold's line is as wide as its edges together", () => {
  const graph = graphOf(...readers(100));
  for (const edge of graph.edges) edge.rate = 10;
  const single = graphOf("t > app");
  single.edges[0].rate = 1000;
  expect(folded(graph).lines[0].width).toBe(folded(single).lines[0].width);
});

test("taking one node out leaves the smallest stack standing, and a stack of one is a card", () => {
  expect(titles(folded(graphOf(...readers(TWINS)), ["app7"]))).toEqual(["9 applications", "app7", "t"]);
  const allButOne = times(TWINS - 1, (n) => `app${n}`);
  expect(folded(graphOf(...readers(TWINS)), allButOne).cards.filter((card) => card.stacked)).toEqual([]);
});

test("a chosen edge is drawn with both its ends", () => {
  expect(titles(folded(graphOf(...readers(40)), [], [], [], "t>app3"))).toEqual(["39 applications", "app3", "t"]);
});

test("an expansion splits no stack and folds no card that was drawn", () => {
  const graph = graphOf(...readers(12), "writer > t");
  const wider = graphOf("writer > t", ...times(30, (n) => `writer > topic${n}`));
  const other = graphOf(...times(3, (n) => `topic0 > app${n}`), "writer > topic0");
  const scene = folded(
    graph,
    [],
    [],
    [
      ["writer", wider],
      ["topic0", other],
    ],
  );
  expect(titles(scene)).toEqual(["12 applications", "29 topics", "t", "topic0", "writer"]);
  expect(labels(scene)).toEqual(["3 of 12"]);
});

test("a line says how many of a stack it reaches, and a refusal is not one of them", () => {
  const graph = graphOf(...readers(30), ...times(4, (n) => `app${n} > t`));
  graph.edges.push(edgeBetween("app9", "t", { evidence: ["denied"] }));
  expect(labels(folded(graph))).toEqual(["4 of 30"]);
});

test("a line between two stacks counts its edges, unless every pair has one", () => {
  expect(labels(folded(graphOf(...times(CROWD, (n) => `t > app${n} > t${n}`))))).toEqual([`${CROWD} edges`]);
  const everyPair = times(CROWD * TWINS, (n) => `t > app${n % CROWD} > t${Math.floor(n / CROWD)}`);
  expect(labels(folded(graphOf(...everyPair)))).toEqual([]);
});

test("cards on screen are kept by their ids, and a crowd of them by its stack's", () => {
  const folding = fold(combine(graphOf(...readers(100))), "t");
  const drawn = (length) => new Set(["t", ...times(length, (n) => `app${n}`)]);
  expect(keeping(drawn(0), folding, HOME)).toBeUndefined();
  expect(keeping(drawn(2), folding, HOME)).toEqual({ keep: ["app0", "app1"], unfold: [] });
  expect(keeping(drawn(60), folding, HOME)).toEqual({ keep: [], unfold: [...folding.folds.keys()] });
});
