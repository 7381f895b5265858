import type { Viewport } from "@xyflow/react";
import { boundsOf, type Box, middleOf, type Size } from "../layout/geometry";

/** Below this, names cannot be read. */
export const READABLE_ZOOM = 0.7;
export const LEAST_ZOOM = 0.04;
const CLOSEST_FIT = 1.1;
const MARGIN = { side: 28, top: 24, bottom: 60 };

function room({ width, height }: Size): Box {
  const { side, top, bottom } = MARGIN;
  return { x: side, y: top, width: Math.max(1, width - 2 * side), height: Math.max(1, height - top - bottom) };
}

/** Shows all of `bounds` if that takes no less than `leastZoom`; else the part round `anchor`, or its start. */
export function framing(bounds: Box, screen: Size, leastZoom: number, anchor?: Box): Viewport {
  const free = room(screen);
  const fit = Math.min(CLOSEST_FIT, free.width / bounds.width, free.height / bounds.height);
  // Seeing all of it is worth slightly smaller text.
  const zoom = fit >= 0.8 * leastZoom ? fit : leastZoom;
  const along = (axis: "x" | "y", size: "width" | "height") => {
    const centred = (box: Box) => middleOf(free)[axis] - middleOf(box)[axis] * zoom;
    const slack = free[size] - bounds[size] * zoom;
    const start = free[axis] - bounds[axis] * zoom;
    if (slack >= 0) return centred(bounds);
    return anchor ? Math.max(start + slack, Math.min(start, centred(anchor))) : start;
  };
  return { x: Math.round(along("x", "width")), y: Math.round(along("y", "height")), zoom };
}

type Placed = { id: string; box: Box };

/** Of the cards that `others` lacks, the one in their middle. */
function middleOfChange(cards: Placed[], others: Placed[]): Box | undefined {
  const shared = new Set(others.map(({ id }) => id));
  const boxes = cards.filter(({ id }) => !shared.has(id)).map(({ box }) => box);
  const middle = middleOf(boundsOf(boxes));
  const distance = (box: Box) => Math.hypot(middleOf(box).x - middle.x, middleOf(box).y - middle.y);
  return boxes.sort((a, b) => distance(a) - distance(b))[0];
}

/** At the same zoom, puts the cards that came where those that went were: a stack's members, or the stack again. */
export function inPlace(before: Placed[], after: Placed[], { x, y, zoom }: Viewport) {
  const [went, came] = [middleOfChange(before, after), middleOfChange(after, before)];
  if (!went || !came) return undefined;
  const [from, to] = [middleOf(went), middleOf(came)];
  return { came, viewport: { x: x + (from.x - to.x) * zoom, y: y + (from.y - to.y) * zoom, zoom } };
}

export function isInSight(box: Box, { x, y, zoom }: Viewport, screen: Size): boolean {
  const [left, top] = [box.x * zoom + x, box.y * zoom + y];
  return left >= 0 && top >= 0 && left + box.width * zoom <= screen.width && top + box.height * zoom <= screen.height;
}
