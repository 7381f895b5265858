import { expect, test } from "vitest";
import { lanesOf, placeOn, summaryOf, verdictOf } from "./gate";

const day = (number) => `2026-01-${String(number).padStart(2, "0")}T00:00:00Z`;
const days = (from, to, state?) => ({ from: day(from), to: day(to), state });
const period = days(1, 11);

test("a topic that grew with no known writer is in use for that reason", () => {
  const checks = [{ name: "quiet", detail: "It grew, and no writer is known." }];
  expect(verdictOf({ verdict: "used", users: [], checks, period }).text).toMatch(
    /^It grew, .* 10 days up to 2026-01-11/,
  );
});

test("a lane tells its lapses, and time that nothing covers is not known", () => {
  const lanes = lanesOf(
    {
      brokers: [
        { id: "1", spans: [days(1, 11, "watched")] },
        { id: "2", spans: [days(1, 4, "watched"), days(4, 7, "unwatched"), days(7, 11, "down")] },
      ],
      audit_log: [days(5, 11)],
      offsets: { polled: [days(1, 11)], unaudited: [{ times: [days(2, 3)] }] },
    },
    period,
  );
  expect(lanes.map((lane) => `${lane.name}: ${summaryOf(lane)}`)).toEqual([
    "Broker 1: watched throughout",
    "Broker 2: not watched 3 days, down 4 days",
    "Audit log: not known 4 days",
    "Polled offsets: moved with no audit event",
  ]);
});

test("a stretch is cut to the period", () => {
  expect(placeOn(period, days(6, 20))).toEqual({ left: "50%", width: "50%" });
});
