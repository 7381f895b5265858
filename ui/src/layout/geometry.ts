export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

export interface Shape {
  nodes: (Size & { id: string })[];
  edges: { id: string; source: string; target: string }[];
  /** Between one column and the next. */
  columnGap: number;
  wraps?: boolean;
}

export interface Bend extends Point {
  /** The edge returns to the start of the next row, at this height. */
  lane?: boolean;
}

export interface Layout {
  /** In reading order: by pipeline, then left to right. */
  boxes: Map<string, Box>;
  /** The points, from left to right, by which an edge passes the cards between its ends. */
  bends: Map<string, Bend[]>;
}

export const ROW_GAP = 22;

export const middleOf = (box: Box): Point => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });

export const overlaps = (a: Box, b: Box, margin = 0) =>
  a.x < b.x + b.width + margin &&
  b.x < a.x + a.width + margin &&
  a.y < b.y + b.height + margin &&
  b.y < a.y + a.height + margin;

export function boundsOf(items: Iterable<Point & Partial<Size>>): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width = 0, height = 0 } of items) {
    [left, top] = [Math.min(left, x), Math.min(top, y)];
    [right, bottom] = [Math.max(right, x + width), Math.max(bottom, y + height)];
  }
  return left > right
    ? { x: 0, y: 0, width: 0, height: 0 }
    : { x: left, y: top, width: right - left, height: bottom - top };
}

export const extentOf = (layout: Layout) => boundsOf([...layout.boxes.values(), ...[...layout.bends.values()].flat()]);

/** Copies `part` into `whole`, with its top left corner at `corner`. */
export function insert(whole: Layout, part: Layout, corner: Point) {
  const extent = extentOf(part);
  const moved = <T extends Point>(item: T) => ({
    ...item,
    x: Math.round(item.x - extent.x + corner.x),
    y: Math.round(item.y - extent.y + corner.y),
  });
  for (const [id, box] of part.boxes) whole.boxes.set(id, moved(box));
  for (const [id, points] of part.bends) whole.bends.set(id, points.map(moved));
}

/** The connected parts, largest first. */
export function partsOf(shape: Shape): Shape[] {
  const neighbours = new Map(shape.nodes.map((node) => [node.id, [] as string[]]));
  for (const { source, target } of shape.edges) {
    neighbours.get(source)!.push(target);
    neighbours.get(target)!.push(source);
  }
  const partOf = new Map<string, Shape>();
  const parts: Shape[] = [];
  for (const node of shape.nodes) {
    if (!partOf.has(node.id)) {
      const part: Shape = { ...shape, nodes: [], edges: [] };
      const reached = new Set([node.id]);
      for (const id of reached) {
        partOf.set(id, part);
        for (const next of neighbours.get(id)!) reached.add(next);
      }
      parts.push(part);
    }
    partOf.get(node.id)!.nodes.push(node);
  }
  for (const edge of shape.edges) partOf.get(edge.source)!.edges.push(edge);
  return parts.sort((a, b) => b.nodes.length - a.nodes.length);
}
