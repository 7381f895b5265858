import { boundsOf, type Box, type Point, type Size } from "./geometry";

export const PART_GAP = 44;

/** Corners for the sizes, in their order, so that together they can be shown as large as possible on `screen`. */
export function pack(sizes: Size[], screen: Size): Point[] {
  // Side by side they need more room than columns do, or two pipelines would read as one.
  const padded = sizes.map(({ width, height }) => ({ width: width + 2.5 * PART_GAP, height: height + PART_GAP }));
  const widest = Math.max(0, ...padded.map((size) => size.width));
  const area = padded.reduce((sum, size) => sum + size.width * size.height, 0);
  const ideal = Math.sqrt((area * screen.width) / screen.height);
  const tries = [0.8, 0.9, 1, 1.1, 1.25, 1.4, 1.6, 2].map((factor) => fill(padded, Math.max(widest, ideal * factor)));
  const zoom = (boxes: Box[]) => {
    const { width, height } = boundsOf(boxes);
    return Math.min(1, screen.width / width, screen.height / height);
  };
  return tries.reduce((best, boxes) => (zoom(boxes) > zoom(best) ? boxes : best));
}

/** Puts each as high as it fits, and then as far left, in a strip of this width. */
function fill(sizes: Size[], width: number): Box[] {
  let skyline = [{ x: 0, end: width, y: 0 }];
  return sizes.map((size) => {
    let best = { x: 0, y: Infinity };
    for (const { x } of skyline.filter((step) => step.x + size.width <= width)) {
      const y = Math.max(...skyline.filter((step) => step.x < x + size.width && step.end > x).map((step) => step.y));
      if (y < best.y) best = { x, y };
    }
    const end = best.x + size.width;
    skyline = [
      ...skyline.filter((step) => step.x < best.x),
      { x: best.x, end, y: best.y + size.height },
      ...skyline.filter((step) => step.end > end).map((step) => ({ ...step, x: Math.max(step.x, end) })),
    ];
    return { ...best, ...size };
  });
}
