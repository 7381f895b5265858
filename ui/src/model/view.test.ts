import { expect, test } from "vitest";
import { activeShares, ticksOf } from "./timeline";
import { focusing, formatView, HOME, parseView } from "./view";

test("a view survives its URL, whatever its names hold", () => {
  const view = { ...HOME, focus: "topic:a&b=c#d", owner: ["Smith, Jo", "<b>+é"], at: "2026-01-05T08:00:00Z" };
  expect(parseView(formatView(view))).toEqual(view);
  expect(formatView(HOME)).toBe("");
});

test("include may be written as for the API, and unknown parameters are dropped", () => {
  expect(parseView("?include=internal,denied&include=denied&utm=1")).toEqual({
    ...HOME,
    include: ["internal", "denied"],
  });
});

test("focusing keeps the moment, drops filters, and includes what the node needs", () => {
  const view = focusing({ ...HOME, at: "7d", tag: ["pii"] }, { id: "x", internal: true, state: "removed" });
  expect(view).toEqual({ ...HOME, at: "7d", focus: "x", node: "x", include: ["internal", "removed"] });
});

test("one instant of activity shows, even at the very end of a year", () => {
  const [start, end] = ["2025-01-01T00:00:00Z", "2026-01-01T00:00:00Z"];
  const shares = activeShares([{ from: end, to: end }], Date.parse(start), Date.parse(end), 4);
  expect(shares.map(Boolean)).toEqual([false, false, false, true]);
});

test("marks that would overlap are one, dated by the last of them", () => {
  const happenings = [
    { at: 10, mark: "added" },
    { at: 50, mark: "added" },
    { at: 55, mark: "removed" },
    { at: 900, mark: "added" },
  ];
  expect(ticksOf(happenings, 0, 100, 10).map(({ at, mark }) => [at, mark])).toEqual([
    [10, "added"],
    [55, undefined],
  ]);
});
