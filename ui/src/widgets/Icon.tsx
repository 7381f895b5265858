import {
  AppWindow,
  CalendarClock,
  Cog,
  Database,
  Funnel,
  LogIn,
  LogOut,
  type LucideIcon,
  Merge,
  Plug,
  Rows3,
  Shuffle,
  Sigma,
  Split,
  SquareTerminal,
  Timer,
  Users,
  Workflow,
  Zap,
} from "lucide-react";

/** Node types, then Flink's operator types. The colours are those of theme.css. */
const LOOKS = new Map<string, { Glyph: LucideIcon; colour: string }>(
  Object.entries({
    topic: { Glyph: Rows3, colour: "blue" },
    application: { Glyph: AppWindow, colour: "teal" },
    "streams-app": { Glyph: Workflow, colour: "violet" },
    connector: { Glyph: Plug, colour: "orange" },
    "ksql-query": { Glyph: SquareTerminal, colour: "cyan" },
    "flink-job": { Glyph: Zap, colour: "pink" },
    job: { Glyph: CalendarClock, colour: "olive" },
    dataset: { Glyph: Database, colour: "slate" },
    owner: { Glyph: Users, colour: "violet" },
    source: { Glyph: LogIn, colour: "blue" },
    sink: { Glyph: LogOut, colour: "blue" },
    map: { Glyph: Shuffle, colour: "teal" },
    flat_map: { Glyph: Split, colour: "teal" },
    filter: { Glyph: Funnel, colour: "orange" },
    reduce: { Glyph: Sigma, colour: "violet" },
    co_process: { Glyph: Merge, colour: "violet" },
    window: { Glyph: Timer, colour: "pink" },
  }),
);

export const lookOf = (kind: string) => LOOKS.get(kind) ?? { Glyph: Cog, colour: "violet" };

export function Icon({ kind, small, label }: { kind: string; small?: boolean; label?: string }) {
  const { Glyph, colour } = lookOf(kind);
  const named = label ? { role: "img", "aria-label": label, title: label } : {};
  return (
    <span className={small ? "icon small" : "icon"} style={{ color: `var(--${colour})` }} {...named}>
      <Glyph size={small ? 13 : 17} aria-hidden />
    </span>
  );
}
