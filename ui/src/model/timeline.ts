import type { Diff, Node, Period } from "../api/types";
import { iso } from "./format";
import { MARKS, type Mark } from "./scene";
import { describeChange } from "./words";

const MINUTE = 60_000;

/** For each of `bars` equal parts of the time from `start` to `end`, the share that the periods cover. */
export function activeShares(periods: Period[], start: number, end: number, bars: number): number[] {
  const step = (end - start) / bars;
  const spans = periods.map(({ from, to }) => {
    const first = Math.min(Date.parse(from), end - 1);
    return [first, Math.max(Date.parse(to), first + Math.min(step, MINUTE))] as const;
  });
  return Array.from({ length: bars }, (_, index) => {
    const [from, to] = [start + index * step, start + (index + 1) * step];
    const covered = spans.reduce((sum, [a, b]) => sum + Math.max(0, Math.min(b, to) - Math.max(a, from)), 0);
    return Math.min(1, covered / step);
  });
}

export interface Happening {
  at: number;
  mark: Mark;
  id: string;
  name: string;
  what: string;
}

/** Oldest first. A diff tells of what was removed as it stood at the start, so that comes from today's `nodes`. */
export function happeningsOf(diff: Pick<Diff, "added" | "changed">, nodes: Node[]): Happening[] {
  const removed = nodes.filter((node) => node.state === "removed");
  const dated = (some: Node[], mark: Mark, field: "first_seen" | "last_seen", what: string) =>
    some.flatMap((node) =>
      node[field] ? { at: Date.parse(node[field]), mark, id: node.id, name: node.name, what } : [],
    );
  return [
    ...dated(diff.added.nodes, "added", "first_seen", "First seen"),
    ...dated(removed, "removed", "last_seen", "Last seen, and since removed"),
    ...diff.changed.map((change): Happening => ({
      at: Date.parse(change.at),
      mark: "changed",
      id: change.id,
      name: change.name,
      what: describeChange(change),
    })),
  ].sort((a, b) => a.at - b.at);
}

export interface Tick {
  /** The time of its last happening, by which all of them show. */
  at: number;
  /** Where they are all of one kind. */
  mark?: Mark;
  sign: string;
  happenings: Happening[];
}

/** The first whole second by which something at this time has happened. */
export const secondAfter = (time: number) => iso(Math.ceil(time / 1000) * 1000);

/** A comparison from here holds all of the tick's happenings. */
export const startOf = (tick: Tick) => Math.min(...tick.happenings.map(({ at }) => at)) - 1000;

/** Gathers happenings that would overlap on a track with room for so many `slots`. */
export function ticksOf(happenings: Happening[], start: number, end: number, slots: number): Tick[] {
  const groups: Happening[][] = [];
  for (const happening of happenings.filter(({ at }) => at >= start && at <= end).toReversed()) {
    const last = groups.at(-1);
    if (last && last[0]!.at - happening.at < (end - start) / slots) last.push(happening);
    else groups.push([happening]);
  }
  return groups.reverse().map((group) => {
    const mark = group.every((one) => one.mark === group[0]!.mark) ? group[0]!.mark : undefined;
    return {
      at: group[0]!.at,
      mark,
      sign: group.length > 1 ? String(group.length) : MARKS[group[0]!.mark],
      happenings: group,
    };
  });
}
