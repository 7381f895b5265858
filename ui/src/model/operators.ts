/** The inside of a Flink job, as a scene. */

import type { FlinkEdge, FlinkOperator, OperatorGraph, TraceEvent, TraceWalk } from "../api/types";
import { count, percent, plural, text } from "./format";
import { groupBy } from "./groupBy";
import { type Scene, type Spotlight, widthFor } from "./scene";
import type { View } from "./view";

export const edgeId = ({ source, target }: Pick<FlinkEdge, "source" | "target">) => `${source}~${target}`;

export function duration(nanos: number): string {
  const [size, unit] = nanos < 1e6 ? [1e3, "µs"] : nanos < 1e9 ? [1e6, "ms"] : [1e9, "s"];
  return `${Number((nanos / size).toPrecision(3))} ${unit}`;
}

function loadOf(operator: FlinkOperator): string[] {
  const { busy, back_pressure: pressure, skew, mean_nanos: nanos, dropped } = operator;
  return [
    busy !== null && `busy ${percent(busy)}`,
    !!pressure && pressure >= 0.005 && `back pressure ${percent(pressure)}`,
    !!skew && skew >= 1.2 && `skew ${skew.toFixed(1)}×`,
    nanos !== null && `${duration(nanos)} a call`,
    !!dropped && `${count(dropped)} dropped`,
  ].filter((words) => words !== false);
}

export function operatorScene({ operators, edges }: OperatorGraph): Scene {
  // Several edges can join one pair, such as a main output and a side output. One unknown count makes their sum unknown.
  const lines = [...groupBy(edges, edgeId)].map(([id, twins]) => {
    const records = twins.some((edge) => edge.records === null)
      ? null
      : twins.reduce((sum, edge) => sum + edge.records!, 0);
    const { source, target } = twins[0]!;
    const label = records === null ? "unknown" : count(records);
    return {
      id,
      source,
      target,
      evidence: "seen" as const,
      width: widthFor(records && records / 100),
      faded: records === 0,
      label,
    };
  });
  const cards = operators.map((operator) => {
    const load = loadOf(operator);
    return {
      id: operator.id,
      kind: operator.type,
      title: operator.name,
      subtitle: [operator.type.replace("_", " "), (operator.parallelism ?? 1) > 1 && `×${operator.parallelism}`]
        .filter(Boolean)
        .join(" "),
      roomFor: "dropped here",
      state: "plain" as const,
      lines: load,
    };
  });
  return { cards, lines, wraps: true };
}

/** A record's value, keeping JSON's quotes and brackets except round plain text. */
export const valueText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value ?? null));

export function kindOf(event: TraceEvent): string {
  if (event.kind === "drop") return `dropped: ${text(event.error ?? event.reason).replace("_", " ")}`;
  if (event.kind === "state") return `${event.action} ${event.state}${event.entry === null ? "" : `[${event.entry}]`}`;
  return event.side_output ? `side output ${event.side_output}` : event.kind;
}

/** An output is followed back to its causes, and an input on to its results. */
export const following = (event: TraceEvent): Partial<View> => ({
  job: event.job,
  record: event.id,
  run: event.run,
  direction: event.kind === "source" ? "down" : "",
});

/** The Kafka message that a source read or a sink wrote, as far as it is known. */
export const positionOf = ({ topic, partition, offset }: TraceEvent) =>
  [topic, partition !== null && `partition ${partition}`, offset !== null && `offset ${offset}`]
    .filter(Boolean)
    .join(", ");

export function walkSpotlight({ operators, edges, steps }: TraceWalk): Spotlight {
  const run = steps[0]?.event.run;
  const records = groupBy(
    steps
      .map((step) => step.event)
      .filter((event) => event.run === run && event.kind !== "state" && event.kind !== "timer"),
    (event) => event.operator,
  );
  const caption = (events: TraceEvent[] = []) =>
    events.length === 1 && events[0]!.kind === "drop"
      ? "dropped here"
      : events.length
        ? plural(events.length, "record")
        : "";
  return {
    cards: new Map(operators.map((id) => [id, caption(records.get(id))])),
    lines: new Set(edges.map(([source, target]) => edgeId({ source, target }))),
  };
}

/** Cuts text after each comma outside a string, and parts a leading `"name":` from the rest. Parsing would round long numbers. */
export function fieldsOf(json: string): [name: string, rest: string][] {
  const fields = [""];
  for (const [token] of json.matchAll(/"(?:[^"\\]|\\.)*"?|, ?|[^",]+/gs)) {
    fields[fields.length - 1] += token;
    if (token.startsWith(",")) fields.push("");
  }
  return fields.map((field) => {
    const name = /^[{[]*"[^"]*":/.exec(field)?.[0] ?? "";
    return [name, field.slice(name.length)];
  });
}
