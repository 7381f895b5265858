import { expect, test } from "vitest";
import { pictureRows, toCsv } from "./csv";
import { rate } from "./format";
import { fieldsOf, operatorScene } from "./operators";
import { combine, sceneOf, standingOf } from "./picture";
import { remarksOf, valueOf } from "./reports";
import { titleLines } from "./scene";
import { sortedBy } from "./sort";
import { graphOf, nodeNamed } from "./testing";

const UNFOLDED = { folds: new Map(), foldOf: new Map() };

test("a comparison draws what went beside what came, within the view's own filter", () => {
  const [earlier, now] = [graphOf("a > t > old"), graphOf("a > t > new")];
  const diff = {
    added: { nodes: [nodeNamed("new")], edges: [now.edges[1]] },
    removed: { nodes: [nodeNamed("old"), nodeNamed("elsewhere")], edges: [earlier.edges[1]] },
    changed: [{ id: "a" }],
  };
  const scene = sceneOf(combine(now, [], { earlier, diff }), UNFOLDED);
  const marks = (items) => Object.fromEntries(items.map(({ id, mark }) => [id, mark]));
  expect(marks(scene.cards)).toEqual({ a: "changed", t: undefined, old: "removed", new: "added" });
  expect(marks(scene.lines)).toEqual({ "a>t": undefined, "t>old": "removed", "t>new": "added" });
});

test("expanding doubles no edge, and counts only what is still hidden", () => {
  const graph = { ...graphOf("a > t"), beyond: { t: { inputs: 1, outputs: 1 } } };
  const expanded = {
    ...graphOf("a > t > b", "c > t"),
    beyond: { a: { inputs: 0, outputs: 0 }, b: { inputs: 0, outputs: 2 } },
  };
  const picture = combine(graph, [["t", expanded]]);
  expect(picture.edges).toHaveLength(3);
  expect(picture.beyond.get("t")).toEqual({ inputs: 0, outputs: 0 });
  expect(picture.beyond.get("b")).toEqual({ inputs: 0, outputs: 2 });
});

test("namesakes show their clusters, by alias where there is one", () => {
  const graph = graphOf("t", "topic2");
  graph.nodes.push(nodeNamed("t", { id: "other", namespace: "x1" }));
  graph.coverage = [{ cluster: "x1", alias: "west" }];
  expect(sceneOf(combine(graph), UNFOLDED).cards.map((card) => card.lines)).toEqual([["prod"], undefined, ["west"]]);
});

test.each(["orders", "shop.public.orders_with_customers", "x".repeat(249), "注文".repeat(20), "🙂".repeat(31)])(
  "wrapping %s loses no letter",
  (name) => {
    expect(titleLines(name).join("")).toBe(name);
    expect(titleLines(name).every((line) => line.isWellFormed())).toBe(true);
  },
);

test("an unknown count stays unknown, also when added to a known one", () => {
  const edge = (target, records) => ({ source: "1", target, records });
  const scene = operatorScene({ operators: [], edges: [edge("2", 0), edge("3", null), edge("4", 5), edge("4", null)] });
  expect(scene.lines.map((line) => line.label)).toEqual(["0", "unknown", "unknown"]);
});

test("a record's text is cut into fields, and not one letter changes", () => {
  expect(fieldsOf('{"id":9007199254740993, "a":"x,\\"y"}')).toEqual([
    ['{"id":', "9007199254740993, "],
    ['"a":', '"x,\\"y"}'],
  ]);
  for (const odd of ['{"cut":"ab', 'a,"b\\', "", ",,\n"]) expect(fieldsOf(odd).flat().join("")).toBe(odd);
});

test("a spreadsheet takes names as text", () => {
  expect(toCsv([["=1+1", " @x", "-a", -1, 'a,"b"', "a\nb", null]])).toBe(`'=1+1,' @x,'-a,-1,"a,""b""","a\nb",\r\n`);
});

test("the CSV holds nodes that have no edge", () => {
  expect(pictureRows(graphOf("a > t", "tlone")).map((row) => [row[1], row[4]])).toEqual([
    ["source", "target"],
    ["a", "t"],
    ["tlone", ""],
  ]);
});

test("a trickle is not rounded to nothing", () => {
  expect([0, 0.001, 0.26, 12.34, 12_345].map(rate)).toEqual(["0/s", "<0.01/s", "0.26/s", "12.3/s", "12.3K/s"]);
});

test("sorting goes by size, and puts the unknown last both ways", () => {
  expect(sortedBy(["t10", null, "t9"], (row) => row)).toEqual(["t9", "t10", null]);
  expect(sortedBy([0.25, null, 0, 0.5], (row) => row, true)).toEqual([0.5, 0.25, 0, null]);
});

test.each([
  ["RUNNING", "active", "active"],
  ["COMPLETE", "active", "active"],
  ["PAUSED", "paused", "paused"],
  ["STOPPED", "paused", "stopped"],
  ["CANCELED", "paused", "canceled"],
  ["FAILED", "failed", "failed"],
])("a node that had traffic lately and is %s looks %s", (status, look, word) => {
  expect(standingOf(nodeNamed("sink", { status }))).toEqual({ look, word });
});

test("a report names each row's system where there are several, and keeps prefixes and doubts", () => {
  const rows = [
    { name: "a", cluster: "x1", resource: "shop.", pattern_type: "prefixed" },
    { name: "a", cluster: "s3://crm", finding: "may carry", doubt: "It is not known." },
  ];
  const report = { headings: ["name", "finding"], rows, coverage: [{ cluster: "x1", alias: "west" }] };
  expect(Object.fromEntries(remarksOf(report))).toEqual({ name: "cluster", finding: "doubt" });
  expect(remarksOf({ ...report, rows: rows.slice(0, 1) }).size).toBe(0);
  expect(rows.map((row) => valueOf(report, row, "cluster"))).toEqual(["west", "s3://crm"]);
  expect(valueOf(report, rows[0], "resource")).toBe("shop. (prefix)");
});
