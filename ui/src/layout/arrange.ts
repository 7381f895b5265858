import { groupBy } from "../model/groupBy";
import { layOutPart } from "./columns";
import {
  boundsOf,
  type Box,
  extentOf,
  insert,
  type Layout,
  middleOf,
  overlaps,
  partsOf,
  type Point,
  ROW_GAP,
  type Shape,
  type Size,
} from "./geometry";
import { pack, PART_GAP } from "./pack";
import { wrapped } from "./wrap";

/** So many places are remembered for cards that have gone, as they come back when time is scrubbed. */
const REMEMBERED = 2000;

/** Lays out a shape. Whatever `previous` placed stays exactly where it is. */
export function arrange(shape: Shape, screen: Size, previous?: Layout): Layout {
  const layout: Layout = { boxes: new Map(), bends: new Map() };
  if (!previous || !shape.nodes.some((node) => previous.boxes.has(node.id))) {
    addParts(layout, partsOf(shape), screen, { x: 0, y: 0 });
    return layout;
  }
  const present = new Set(shape.nodes.map((node) => node.id));
  for (const [id, box] of previous.boxes) if (present.has(id)) layout.boxes.set(id, box);
  for (const { id, source, target } of shape.edges) {
    const bends = previous.bends.get(id);
    if (bends && layout.boxes.has(source) && layout.boxes.has(target)) layout.bends.set(id, bends);
  }
  const [attached, apart] = [[], []] as [Shape[], Shape[]];
  for (const part of partsOf(shape)) (part.nodes.some(({ id }) => layout.boxes.has(id)) ? attached : apart).push(part);
  for (const part of attached) grow(layout, part);
  const extent = extentOf(layout);
  addParts(layout, apart, screen, { x: extent.x, y: extent.y + extent.height + PART_GAP });
  for (const edge of attached.flatMap((part) => part.edges)) {
    if (!layout.bends.has(edge.id)) layout.bends.set(edge.id, detour(layout, edge.source, edge.target));
  }

  const newcomers = [...layout.boxes].filter(([id]) => !previous.boxes.has(id)).map(([, box]) => box);
  for (const [id, box] of [...previous.boxes].filter(([one]) => !present.has(one)).slice(0, REMEMBERED)) {
    if (!newcomers.some((other) => overlaps(box, other, ROW_GAP / 2))) layout.boxes.set(id, box);
  }
  return layout;
}

function addParts(layout: Layout, parts: Shape[], screen: Size, origin: Point) {
  const laidOut = parts.map((part) => (part.wraps ? wrapped(layOutPart(part), part, screen) : layOutPart(part)));
  pack(laidOut.map(extentOf), screen).forEach(({ x, y }, index) =>
    insert(layout, laidOut[index]!, { x: origin.x + x, y: origin.y + y }),
  );
}

/** Puts each new node beside a placed neighbour, in the nearest free row. */
function grow({ boxes }: Layout, part: Shape) {
  const sizes = new Map(part.nodes.map((node) => [node.id, node]));
  const inputs = groupBy(part.edges, (edge) => edge.target);
  const outputs = groupBy(part.edges, (edge) => edge.source);
  const sources = (id: string) => (inputs.get(id) ?? []).map((edge) => edge.source);
  const targets = (id: string) => (outputs.get(id) ?? []).map((edge) => edge.target);
  const placed = (ids: string[]) => ids.flatMap((id) => boxes.get(id) ?? []);

  const queue = new Set(part.nodes.map((node) => node.id).filter((id) => boxes.has(id)));
  for (const id of queue) {
    for (const next of [...sources(id), ...targets(id)]) queue.add(next);
    if (boxes.has(id)) continue;
    const { width, height } = sizes.get(id)!;
    const before = placed(sources(id));
    const beside = boundsOf(before.length ? before : placed(targets(id)));
    const x = before.length ? beside.x + beside.width + part.columnGap : beside.x - part.columnGap - width;
    boxes.set(id, nearestFree({ x, y: Math.round(middleOf(beside).y - height / 2), width, height }, boxes));
  }
}

function nearestFree(wanted: Box, boxes: Layout["boxes"]): Box {
  const column = [...boxes.values()].filter((box) => overlaps({ ...wanted, y: box.y }, box, ROW_GAP - 1));
  const rows = [wanted.y, ...column.flatMap((box) => [box.y + box.height + ROW_GAP, box.y - wanted.height - ROW_GAP])];
  rows.sort((a, b) => Math.abs(a - wanted.y) - Math.abs(b - wanted.y) || b - a);
  return { ...wanted, y: rows.find((y) => !column.some((box) => overlaps({ ...wanted, y }, box, ROW_GAP - 1)))! };
}

/** Takes a new edge round the cards in its way, as one that passed behind a card would seem to touch it. */
function detour({ boxes }: Layout, source: string, target: string): Point[] {
  const [left, right] = [boxes.get(source)!, boxes.get(target)!].sort((a, b) => a.x - b.x) as [Box, Box];
  let from = { x: left.x + left.width, y: middleOf(left).y };
  const to = { x: right.x, y: middleOf(right).y };
  const between = [...boxes.values()].filter((box) => box.x > from.x && box.x + box.width < to.x);
  const bends: Point[] = [];
  for (const box of between.sort((a, b) => a.x - b.x)) {
    const y = from.y + ((to.y - from.y) * (middleOf(box).x - from.x)) / (to.x - from.x);
    if (box.x <= from.x || Math.abs(y - middleOf(box).y) > box.height / 2 + ROW_GAP / 2) continue;
    from = { x: box.x + box.width, y: y < middleOf(box).y ? box.y - ROW_GAP / 2 : box.y + box.height + ROW_GAP / 2 };
    bends.push({ x: box.x, y: from.y }, from);
  }
  return bends;
}
