import { GitCompareArrows } from "lucide-react";
import { useRef, useState } from "react";
import { useApi } from "../api/queries";
import type { Diff, Graph } from "../api/types";
import { count, fullSentence, iso, moment } from "../model/format";
import type { Picture } from "../model/picture";
import { happeningsOf, secondAfter, startOf, type Tick, ticksOf } from "../model/timeline";
import { selecting } from "../model/view";
import { go, useView } from "../shell/navigation";

const HOUR = 3600_000;
const RANGES: Record<string, [label: string, ms: number]> = {
  "1h": ["Last hour", HOUR],
  "24h": ["Last day", 24 * HOUR],
  "7d": ["Last week", 7 * 24 * HOUR],
  "": ["All history", Infinity],
};
const SLOTS = 28;
const MARKED = 300;
const SCRUB_MS = 80;

/** The earliest moment that anything is known of, which only ever moves back. */
function useEarliest(picture: Picture): number {
  const [earliest, setEarliest] = useState(Infinity);
  const times = [
    picture.at,
    ...picture.coverage.map(({ from }) => from),
    ...picture.nodes.map((node) => node.first_seen),
  ];
  const least = times.reduce((known, time) => (time ? Math.min(known, Date.parse(time)) : known), earliest);
  if (least < earliest) setEarliest(least);
  return least;
}

export function Timeline({ picture, comparedWith }: { picture: Picture; comparedWith?: string }) {
  const view = useView();
  const earliest = useEarliest(picture);
  const params = { focus: view.focus, include: [...new Set([...view.include, "removed"])].join(",") };
  const options = { everyMs: 15_000, smooth: true };
  const changes = useApi<Diff>("diff", { ...params, from: iso(earliest), limit: MARKED }, options);
  const history = changes.data;
  const ever = useApi<Graph>("graph", { ...params, limit: MARKED }, { ...options, enabled: !!history });
  const failure = changes.error ?? ever.error;

  const shown = Date.parse(picture.at);
  const end = Math.ceil(Math.max(shown, history ? Date.parse(history.to) : shown) / 1000) * 1000;
  const start =
    Math.floor(Math.min(end - 1000, Math.max(earliest, end - (RANGES[view.range]?.[1] ?? Infinity))) / 1000) * 1000;
  const at = view.at ? Date.parse(view.at) || shown : end;
  const from = view.from ? Date.parse(view.from) || Date.parse(comparedWith ?? "") || start : undefined;
  const share = (time: number) => Math.max(0, Math.min(1, (time - start) / (end - start)));
  const between = (a: number, b: number) => ({ left: `${100 * share(a)}%`, width: `${100 * (share(b) - share(a))}%` });

  const moveAt = (time: number, gesture?: object) =>
    go({ at: time >= end ? "" : iso(Math.max(time, from ?? time)) }, { gesture });
  const moveFrom = (time: number, gesture?: object) => go({ from: iso(Math.min(time, at)) }, { gesture });
  const ticks = ticksOf(history ? happeningsOf(history, ever.data?.nodes ?? []) : [], start, end, SLOTS);
  const visit = (tick: Tick) => {
    const time = Date.parse(secondAfter(tick.at));
    if (from !== undefined && time <= from) moveFrom(startOf(tick));
    else moveAt(time);
  };

  return (
    <section className="timeline" aria-label="Timeline">
      <select aria-label="Time range" value={view.range} onChange={({ target }) => go({ range: target.value })}>
        {Object.entries(RANGES).map(([value, [label]]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <div className="track">
        <div className="ticks">
          {ticks.map((tick) => (
            <button
              key={tick.at}
              className={tick.mark ? `tick was-${tick.mark}` : "tick"}
              style={{ left: `${100 * share(tick.at)}%` }}
              title={describe(tick)}
              aria-label={describe(tick)}
              onClick={() => visit(tick)}
            >
              <span data-sign={tick.sign} />
            </button>
          ))}
        </div>
        <div className="rail">
          <i className="rail-span" style={between(from ?? start, at)} />
          {picture.coverage
            .flatMap(({ gaps }) => gaps)
            .map((gap, index) => (
              <i key={index} className="rail-gap" style={between(Date.parse(gap.from), Date.parse(gap.to))} />
            ))}
        </div>
        {from !== undefined && <Thumb label="Compare from" start={start} end={end} value={from} onMove={moveFrom} />}
        <Thumb label="Moment shown" start={start} end={end} value={at} onMove={moveAt} />
        <div className="spread track-ends">
          <small>{from === undefined ? moment(start) : `From ${moment(from)}`}</small>
          <small>
            {failure && <span className="error">Marks may be missing. {fullSentence(failure.message)} </span>}
            {!!history?.omitted && `${count(history.omitted)} older changes are not marked · `}
            {view.at ? <b>{moment(at)}</b> : moment(shown)}
          </small>
        </div>
      </div>
      <button className={view.at ? "button primary" : "button"} disabled={!view.at} onClick={() => go({ at: "" })}>
        Latest
      </button>
      <button
        className="button"
        aria-pressed={!!view.from}
        title="Colour what came and went between two moments"
        onClick={() => {
          // Having gone back to a moment, one wants to know what has changed since; on a mark, its changes too.
          const mark = ticks.find((tick) => Date.parse(secondAfter(tick.at)) === at);
          const since = view.at && mark ? iso(startOf(mark)) : view.at;
          const middle = iso(Math.round((start + end) / 2000) * 1000);
          go(view.from ? { from: "" } : { ...selecting(""), from: since || middle, at: "" });
        }}
      >
        <GitCompareArrows size={15} aria-hidden /> Compare
      </button>
    </section>
  );
}

function describe({ at, happenings }: Tick): string {
  const lines = happenings.slice(0, 6).map(({ name, what }) => `${name}: ${what}`);
  const rest = happenings.length - lines.length;
  return [moment(at), ...lines, ...(rest ? [`and ${count(rest)} more`] : [])].join("\n");
}

interface ThumbProps {
  label: string;
  start: number;
  end: number;
  value: number;
  onMove: (time: number, gesture?: object) => void;
}

const STEPS = 200;

/** Follows the hand at once, asks the server at a gentler pace, and makes one step of history for each drag. */
function Thumb({ label, start, end, value, onMove }: ThumbProps) {
  const [held, setHeld] = useState<number>();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const gesture = useRef({});
  const timeAt = (step: number) => Math.round((start + ((end - start) * step) / STEPS) / 1000) * 1000;
  const step = held ?? Math.round((STEPS * (value - start)) / (end - start));
  const [kept, setKept] = useState<number>();
  const move = (next: number) => {
    setHeld(next);
    setKept(next);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      onMove(timeAt(next), gesture.current);
      setHeld(undefined);
    }, SCRUB_MS);
  };
  return (
    <input
      type="range"
      aria-label={label}
      aria-valuetext={moment(held === undefined ? value : timeAt(held))}
      min={0}
      max={STEPS}
      // In a short history several steps share a second, and rounding must not undo an arrow key.
      value={kept !== undefined && timeAt(kept) === value && held === undefined ? kept : step}
      onChange={({ target }) => move(target.valueAsNumber)}
      onPointerDown={() => (gesture.current = {})}
      onFocus={() => (gesture.current = {})}
    />
  );
}
