import { expect, test } from "vitest";
import { CROWD, fold, TWINS } from "./fold";
import { combine, sceneOf } from "./picture";
import { edgeBetween, graphOf, nodeNamed, times } from "./testing";

function folded(graph, keep = [], unfolded = []) {
  return sceneOf(combine(graph), fold(graph.nodes, graph.edges, new Set(keep), unfolded));
}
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
