/** The gate's answer, in words and on a time axis. */

import type { BrokerSpan, ClusterTimeline, Gate, GateCheck, Period } from "../api/types";
import { few, moment, span } from "./format";
import { groupBy } from "./groupBy";

/** As questions, so that none reads as a claim where it does not hold. */
export const PROOFS: Record<GateCheck["name"], string> = {
  watched: "Was every broker watched?",
  audited: "Does the audit log explain the offsets?",
  "caught-up": "Has every event been read?",
  quiet: "Was it free of readers and writers?",
};

const lengthOf = ({ from, to }: Period) => Date.parse(to) - Date.parse(from);

export function verdictOf({ verdict, users, checks, period }: Gate): { title: string; text: string } {
  const during = `in the ${span(lengthOf(period))} up to ${moment(period.to)}`;
  if (verdict === "unused") {
    return { title: "Unused.", text: `No reader or writer was seen or declared ${during}, and all four checks hold.` };
  }
  if (verdict === "unknown") {
    return { title: "Not known to be unused.", text: `No user was found ${during}, but one could have been missed.` };
  }
  // A topic can grow with no known writer.
  const reason = users.length
    ? `It was used by ${few(
        users.map(({ name }) => name),
        6,
      )} ${during}.`
    : `${checks.find(({ name }) => name === "quiet")?.detail ?? ""} That was ${during}.`;
  return { title: "In use.", text: `${reason} Deleting it is not safe.` };
}

export type LaneState = BrokerSpan["state"] | "unaudited";

export const LANE_STATES: Record<LaneState, string> = {
  watched: "Watched",
  down: "Down",
  unwatched: "Not watched",
  unknown: "Not known",
  unaudited: "Moved with no audit event",
};

export interface Lane {
  name: string;
  spans: (Period & { state: LaneState })[];
}

/** The stretches of `period` that these, which are in order, cover and leave out. */
function filled(covered: Period[], period: Period): Lane["spans"] {
  const starts = [period.from, ...covered.map(({ to }) => to)];
  const gaps = starts.map((from, index) => ({ from, to: covered[index]?.from ?? period.to }));
  return [
    ...covered.map((one) => ({ ...one, state: "watched" as const })),
    ...gaps.filter((gap) => lengthOf(gap) > 0).map((gap) => ({ ...gap, state: "unknown" as const })),
  ];
}

/** A lane for each broker, then the two witnesses. */
export function lanesOf({ brokers, audit_log, offsets }: ClusterTimeline, period: Period): Lane[] {
  const unaudited = offsets.unaudited
    .flatMap(({ times }) => times)
    .map((one) => ({ ...one, state: "unaudited" as const }));
  return [
    ...brokers.map(({ id, address, spans }) => ({ name: id === null ? (address ?? "Broker") : `Broker ${id}`, spans })),
    { name: "Audit log", spans: filled(audit_log, period) },
    { name: "Polled offsets", spans: [...filled(offsets.polled, period), ...unaudited] },
  ];
}

/** A lane's lapses, such as "not watched 3 h, down 5 min". */
export function summaryOf({ spans }: Lane): string {
  const byState = groupBy(spans, ({ state }) => state);
  const lapses = (["unaudited", "unwatched", "unknown", "down"] as const)
    .filter((state) => byState.has(state))
    .map((state) => {
      const length = byState.get(state)!.reduce((sum, one) => sum + lengthOf(one), 0);
      return LANE_STATES[state].toLowerCase() + (state === "unaudited" ? "" : ` ${span(Math.max(1000, length))}`);
    });
  return lapses.join(", ") || "watched throughout";
}

/** Where a stretch lies on the period's axis, in percent. */
export function placeOn(period: Period, { from, to }: Period): { left: string; width: string } {
  const share = (time: string) =>
    Math.max(0, Math.min(100, (100 * lengthOf({ from: period.from, to: time })) / (lengthOf(period) || 1)));
  return { left: `${share(from)}%`, width: `${share(to) - share(from)}%` };
}
