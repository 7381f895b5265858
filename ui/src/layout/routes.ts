/** The curve of each edge, given where the cards are. */

import { type Bend, type Box, type Layout, middleOf, type Point, type Shape } from "./geometry";

export interface Route {
  path: string;
  arrow: string;
  middle: Point;
  /** Runs from right to left, as one edge of every cycle must. */
  backward: boolean;
}

type Edge = Shape["edges"][number] & { width: number };

/** Where an edge meets a card: on its left (-1) or right (1) side. */
interface Port extends Point {
  side: number;
  box: Box;
  /** The height that the edge comes from. */
  towards: number;
}

const TURN = 22;
const PORT_PITCH = 16;

export function routesOf(edges: Edge[], layout: Layout): Map<string, Route> {
  const sides = new Map<string, Port[]>();
  const portOn = (id: string, side: number, towards: number) => {
    const box = layout.boxes.get(id)!;
    const port = { x: side > 0 ? box.x + box.width : box.x, y: 0, side, box, towards };
    const key = `${side} ${id}`;
    if (!sides.get(key)?.push(port)) sides.set(key, [port]);
    return port;
  };
  const plans = edges.map((edge) => {
    const [from, to] = [layout.boxes.get(edge.source)!, layout.boxes.get(edge.target)!];
    const wraps = !!layout.bends.get(edge.id)?.[0]?.lane;
    const backward = !wraps && to.x + to.width < from.x;
    const forward = wraps || from.x + from.width < to.x;
    const bends = backward ? (layout.bends.get(edge.id) ?? []).toReversed() : (layout.bends.get(edge.id) ?? []);
    // Of two edges between one pair, the backward one runs below, so they never cross.
    const below = backward ? 0.5 : 0;
    const start = portOn(edge.source, backward ? -1 : 1, (bends[0] ?? middleOf(to)).y + below);
    const end = portOn(edge.target, forward ? -1 : 1, (bends.at(-1) ?? middleOf(from)).y + below);
    return { edge, start, end, bends, backward };
  });
  for (const ports of sides.values()) {
    const { box } = ports[0]!;
    const pitch = Math.min(PORT_PITCH, (box.height - 20) / Math.max(1, ports.length - 1));
    ports.sort((a, b) => a.towards - b.towards);
    ports.forEach((port, index) => (port.y = middleOf(box).y + (index - (ports.length - 1) / 2) * pitch));
  }
  return new Map(
    plans.map(({ edge, start, end, bends, backward }) => [
      edge.id,
      { ...curve(start, bends, end, edge.width), backward },
    ]),
  );
}

const pair = (x: number, y: number) => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;

function curve(start: Port, bends: Bend[], end: Port, width: number): Omit<Route, "backward"> {
  const length = 6 + width;
  const tip = end.x + end.side;
  const base = { x: tip + end.side * length, y: end.y };
  const half = 2.8 + width * 0.7;
  const arrow = `M${pair(tip, end.y)}L${pair(base.x, end.y - half)}L${pair(base.x, end.y + half)}Z`;
  if (bends[0]?.lane) {
    const [right, left, { y }] = [start.x + TURN, base.x - TURN + length, bends[0]];
    const corners = [
      [right, start.y],
      [right, y],
      [left, y],
      [left, end.y],
    ] as const;
    return { path: rounded(start, corners, base), arrow, middle: { x: (left + right) / 2, y } };
  }
  if (start.side === end.side) {
    // The cards are in one column, so the edge swings out to the right.
    const out = Math.max(start.x, base.x) + 36;
    const path = `M${pair(start.x, start.y)}C${pair(out, start.y)} ${pair(out, end.y)} ${pair(base.x, end.y)}`;
    return { path, arrow, middle: { x: out - 10, y: (start.y + end.y) / 2 } };
  }
  const points = [start, ...bends, base];
  let path = `M${pair(start.x, start.y)}`;
  for (let index = 1; index < points.length; index++) {
    const [a, b] = [points[index - 1]!, points[index]!];
    path += `C${pair((a.x + b.x) / 2, a.y)} ${pair((a.x + b.x) / 2, b.y)} ${pair(b.x, b.y)}`;
  }
  const [a, b] = points.slice(points.length / 2 - 1) as [Point, Point];
  return { path, arrow, middle: { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 } };
}

/** Straight lines through the corners, each of which is rounded. */
function rounded(start: Point, corners: readonly (readonly [number, number])[], end: Point): string {
  const points = [start, ...corners.map(([x, y]) => ({ x, y })), end];
  const near = (corner: Point, other: Point) =>
    pair(corner.x + 10 * Math.sign(other.x - corner.x), corner.y + 10 * Math.sign(other.y - corner.y));
  const turns = points
    .slice(1, -1)
    .map(
      (corner, index) =>
        `L${near(corner, points[index]!)}Q${pair(corner.x, corner.y)} ${near(corner, points[index + 2]!)}`,
    );
  return `M${pair(start.x, start.y)}${turns.join("")}L${pair(end.x, end.y)}`;
}
