/** What a canvas draws, whether it stands for the estate or for the inside of a Flink job. */

import type { Evidence } from "../api/types";

export const MARKS = { added: "+", removed: "−", changed: "~" };
export type Mark = keyof typeof MARKS;

export interface Card {
  id: string;
  /** Chooses the icon and its colour. */
  kind: string;
  title: string;
  subtitle: string;
  /** A longer subtitle that it may come to have, as a card keeps its size once it is placed. */
  roomFor?: string;
  state: "active" | "idle" | "removed" | "failed" | "paused" | "plain";
  /** Further lines of text, below the title. */
  lines?: string[];
  /** Stands for many nodes. */
  stacked?: boolean;
  /** Has notes on what could not be learned. */
  noted?: boolean;
  mark?: Mark;
  /** How many inputs and outputs it has that are not drawn. */
  beyond?: { inputs: number; outputs: number };
}

export interface Line {
  id: string;
  source: string;
  target: string;
  evidence: Evidence;
  width: number;
  faded: boolean;
  label?: string;
  mark?: Mark;
}

export interface Scene {
  cards: Card[];
  lines: Line[];
  /** Whether a long chain may be broken into rows. */
  wraps?: boolean;
  /** The least room between columns, where many labelled lines fan out. */
  columnGap?: number;
}

/** What stands out, while all else recedes. A card's text, if it has any, replaces its subtitle. */
export interface Spotlight {
  cards: Map<string, string>;
  lines: Set<string>;
}

/** One entry in the legend of an exported image: a kind of line or card, or a sign, and what it means. */
export interface LegendEntry {
  line?: Pick<Line, "evidence" | "faded"> & { lit?: boolean };
  kind?: string;
  sign?: string;
  text: string;
}

/** On a fixed scale, so that a width means the same in every view. Unknown volume is thinnest. */
export const widthFor = (volume: number | null | undefined) =>
  volume ? Math.round(Math.min(7, 1.5 + 1.1 * Math.log10(1 + volume)) * 2) / 2 : 1.5;

export const badgeWidth = (badge: string) => Math.max(17, badge.length * 6.6 + 10);

export const ADVANCE = { title: 7.7, small: 6.2 };
/** Cards are narrow and tall, as a pipeline runs out of width long before it runs out of height. */
export const CARD = { padding: 22, icon: 26, narrowest: 116, oneLine: 162, widest: 260, height: 58, row: 17 };

/** An estimate that errs on the wide side, so that sizes are known before anything is drawn. */
export function textWidth(text: string, advance: number): number {
  let units = 0;
  for (const letter of text) {
    if ("ijl.,:;'|! ".includes(letter)) units += 0.52;
    else if ("frt-_/()1".includes(letter)) units += 0.8;
    else if ("mwMW@%".includes(letter)) units += 1.65;
    else if (letter > "\u2e7f") units += 1.9;
    else units += letter === letter.toLowerCase() ? 1.1 : 1.28;
  }
  return Math.ceil(units * advance);
}

/** Splits after punctuation, as evenly as it can. */
export function titleLines(title: string): string[] {
  if (textWidth(title, ADVANCE.title) + CARD.padding <= CARD.oneLine) return [title];
  const letters = [...title.slice(0, 400)];
  const middle = Math.min(Math.ceil(letters.length / 2), 28);
  const breaks = letters.flatMap((letter, index) => ("-_./: ".includes(letter) ? [index + 1] : []));
  const best = breaks.sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle))[0];
  const at = best !== undefined && Math.abs(best - middle) <= middle / 2 ? best : middle;
  return [letters.slice(0, at).join(""), letters.slice(at).join("")];
}

export function sizeOf(card: Card): { width: number; height: number } {
  const title = titleLines(card.title);
  const lines = card.lines ?? [];
  const widest = Math.max(
    ...title.map((line) => textWidth(line, ADVANCE.title)),
    ...lines.map((line) => textWidth(line, ADVANCE.small)),
    ...[card.subtitle, card.roomFor ?? ""].map((line) => textWidth(line, ADVANCE.small) + CARD.icon),
  );
  return {
    width: Math.min(CARD.widest, Math.max(CARD.narrowest, widest + CARD.padding)),
    height: CARD.height + CARD.row * (title.length - 1 + lines.length),
  };
}
