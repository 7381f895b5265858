import { extentOf, type Layout, type Point, type Shape, type Size } from "./geometry";

const LANE = 44;
const MOST_ROWS = 6;

/** Breaks a long, thin part into rows, like lines of text, at places that a single edge passes. */
export function wrapped(layout: Layout, part: Shape, screen: Size): Layout {
  const extent = extentOf(layout);
  const spans = part.edges.map(({ id, source, target }) => ({
    id,
    from: layout.boxes.get(source)!.x,
    to: layout.boxes.get(target)!.x,
  }));
  const breaks = spans.filter(
    (span) =>
      span.from < span.to &&
      !layout.bends.get(span.id)?.length &&
      !spans.some(
        (other) =>
          other !== span && Math.min(other.from, other.to) < span.to && Math.max(other.from, other.to) >= span.to,
      ),
  );
  if (!breaks.length) return layout;

  const inRows = (rows: number): Layout => {
    const nearest = (x: number) => breaks.reduce((a, b) => (Math.abs(b.to - x) < Math.abs(a.to - x) ? b : a));
    const cuts = [
      ...new Set(Array.from({ length: rows - 1 }, (_, row) => nearest(extent.x + (extent.width * (row + 1)) / rows))),
    ];
    const pitch = extent.height + LANE;
    const moved = <T extends Point>(item: T): T => {
      const row = cuts.filter((cut) => cut.to <= item.x).length;
      return { ...item, x: item.x - (cuts[row - 1]?.to ?? extent.x), y: item.y - extent.y + row * pitch };
    };
    const bends = new Map([...layout.bends].map(([id, points]) => [id, points.map(moved)]));
    cuts.forEach(({ id }, row) => bends.set(id, [{ x: 0, y: (row + 1) * pitch - LANE / 2, lane: true }]));
    return { boxes: new Map([...layout.boxes].map(([id, box]) => [id, moved(box)])), bends };
  };
  const zoom = (one: Layout) => {
    const { width, height } = extentOf(one);
    return Math.min(0.85, (screen.width - 80) / width, (screen.height - 80) / height);
  };
  const tries = Array.from({ length: MOST_ROWS - 1 }, (_, index) => inRows(index + 2));
  return tries.reduce((best, one) => (zoom(one) > zoom(best) ? one : best), layout);
}
