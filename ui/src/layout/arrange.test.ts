import { expect, test } from "vitest";
import { framing, isInSight, READABLE_ZOOM } from "../canvas/viewport";
import { graphOf, times } from "../model/testing";
import { arrange } from "./arrange";
import { extentOf, overlaps } from "./geometry";
import { routesOf } from "./routes";

const SCREEN = { width: 1400, height: 700 };

function shapeOf(...chains) {
  const { nodes, edges } = graphOf(...chains);
  return {
    nodes: nodes.map(({ id }) => ({ id, width: 150 + 9 * (id.length % 7), height: 52 + 17 * (id.length % 2) })),
    edges: edges.map((edge) => ({ ...edge, width: 1.5 })),
    columnGap: 48,
  };
}

function randomChains(seed, length) {
  const next = () => (seed = (seed * 48271) % 2147483647) % length;
  return times(length, () => `node${next()} > node${next()}`);
}

function collisions(layout) {
  const boxes = [...layout.boxes];
  return boxes.flatMap(([a, box], index) =>
    boxes.slice(0, index).flatMap(([b, other]) => (overlaps(box, other) ? `${a} ${b}` : [])),
  );
}

test("data flows from left to right", () => {
  const shape = shapeOf("a > t1 > b > t2 > c", "t1 > c", "d > t2");
  const { boxes } = arrange(shape, SCREEN);
  for (const { source, target } of shape.edges) {
    expect(boxes.get(source).x + boxes.get(source).width).toBeLessThan(boxes.get(target).x);
  }
});

test("both edges of a retry loop are drawn, apart, and only the way back runs backward", () => {
  const shape = shapeOf("orders > app > retry > app");
  const routes = routesOf(shape.edges, arrange(shape, SCREEN));
  expect([...routes].filter(([, route]) => route.backward).map(([id]) => id)).toEqual(["retry>app"]);
  expect(routes.get("retry>app").middle.y - routes.get("app>retry").middle.y).toBeGreaterThan(12);
});

test("a ring of 5,000 is laid out", () => {
  const { boxes } = arrange(shapeOf(...times(5000, (n) => `n${n} > n${(n + 1) % 5000}`)), SCREEN);
  expect(new Set([...boxes.values()].map(({ x, y }) => `${x} ${y}`)).size).toBe(5000);
});

test("separate pipelines fill the screen's shape", () => {
  const { width, height } = extentOf(arrange(shapeOf(...times(40, (n) => `a${n} > t${n} > b${n}`)), SCREEN));
  expect(width / height).toBeGreaterThan(1.4);
  expect(width / height).toBeLessThan(3);
});

test.each([
  [1, 12],
  [2, 30],
  [3, 60],
  [4, 120],
  [5, 600],
])("random graph %i: nothing overlaps, and growth moves nothing", (seed, size) => {
  const chains = randomChains(seed, size);
  const before = arrange(shapeOf(...chains.slice(0, size / 2)), SCREEN);
  const shape = shapeOf(...chains);
  const after = arrange(shape, SCREEN, before);
  for (const [id, box] of before.boxes) expect(after.boxes.get(id)).toEqual(box);
  for (const layout of [after, arrange(shape, SCREEN)]) {
    expect(layout.boxes.size).toBe(shape.nodes.length);
    expect(collisions(layout)).toEqual([]);
    expect([...routesOf(shape.edges, layout).values()].filter((route) => route.path.includes("NaN"))).toEqual([]);
  }
});

test("a card that comes back takes its old place, unless another has", () => {
  const whole = arrange(shapeOf("a > t > b"), SCREEN);
  const without = arrange(shapeOf("a > t"), SCREEN, whole);
  expect(arrange(shapeOf("a > t > b"), SCREEN, without).boxes.get("b")).toEqual(whole.boxes.get("b"));
  const taken = arrange(shapeOf("a > t > c"), SCREEN, without);
  expect(collisions(arrange(shapeOf("a > t > c", "t > b"), SCREEN, taken))).toEqual([]);
});

test("a new edge goes round the cards in its way", () => {
  const before = arrange(shapeOf("a > t > b > u"), SCREEN);
  const { bends, boxes } = arrange(shapeOf("a > t > b > u", "a > u"), SCREEN, before);
  expect(bends.get("a>u").length).toBeGreaterThan(0);
  for (const point of bends.get("a>u")) {
    expect([...boxes.values()].some((box) => overlaps({ ...point, width: 0, height: 0 }, box, 1))).toBe(false);
  }
});

test("a job's long chain wraps into rows that fit, and no edge of it runs backward", () => {
  const shape = { ...shapeOf(times(16, (n) => `op${n}`).join(" > ")), wraps: true };
  const layout = arrange(shape, SCREEN);
  expect(extentOf(layout).width * 0.85).toBeLessThan(SCREEN.width);
  expect(collisions(layout)).toEqual([]);
  expect([...routesOf(shape.edges, layout).values()].filter((route) => route.backward)).toEqual([]);
});

test("a picture too large to read opens readable, on its anchor", () => {
  const anchor = { x: 9000, y: 4000, width: 200, height: 52 };
  const viewport = framing({ x: 0, y: 0, width: 20_000, height: 9000 }, SCREEN, READABLE_ZOOM, anchor);
  expect(viewport.zoom).toBe(READABLE_ZOOM);
  expect(isInSight(anchor, viewport, SCREEN)).toBe(true);
});
