import { middleOf } from "../layout/geometry";
import type { Drawing } from "./drawing";

/** Where an arrow key leads: left and right along edges, up and down to the nearest card. */
export function neighbourOf({ cards, lines }: Drawing, id: string, key: string): string | undefined {
  const from = middleOf(cards.find((card) => card.id === id)!.box);
  const linked = new Set(
    lines.flatMap(({ source, target }) =>
      key === "ArrowRight" && source === id ? target : key === "ArrowLeft" && target === id ? source : [],
    ),
  );
  const sign = { ArrowUp: -1, ArrowDown: 1 }[key];
  const candidates = cards
    .map((card) => ({ id: card.id, dx: middleOf(card.box).x - from.x, dy: middleOf(card.box).y - from.y }))
    .filter((card) => (sign ? card.dy * sign > 1 : linked.has(card.id)));
  const distance = ({ dx, dy }: { dx: number; dy: number }) => 3 * Math.abs(dx) + Math.abs(dy);
  return candidates.sort((a, b) => distance(a) - distance(b))[0]?.id;
}
