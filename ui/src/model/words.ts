import type { Change, Evidence, NodeType } from "../api/types";
import { isTime, moment, text } from "./format";

export const TYPES: Record<NodeType, { label: string; many: string }> = {
  topic: { label: "Topic", many: "topics" },
  application: { label: "Application", many: "applications" },
  "streams-app": { label: "Streams app", many: "Streams apps" },
  connector: { label: "Connector", many: "connectors" },
  "ksql-query": { label: "ksqlDB query", many: "ksqlDB queries" },
  "flink-job": { label: "Flink job", many: "Flink jobs" },
  job: { label: "Job", many: "jobs" },
  dataset: { label: "Dataset", many: "datasets" },
  owner: { label: "Owner", many: "owners" },
};

export const holdsData = (type: NodeType) => type === "topic" || type === "dataset";

/** Strongest first. */
export const EVIDENCE: Record<Evidence, { label: string; meaning: string }> = {
  seen: { label: "Seen", meaning: "Granted requests, moving offsets or run events showed it." },
  declared: { label: "Declared", meaning: "A config, query or job definition names it." },
  denied: { label: "Refused", meaning: "It was tried, and the broker refused it." },
  permitted: { label: "Permitted", meaning: "An ACL allows it." },
};

export const strongest = (evidence: Evidence[]) =>
  (Object.keys(EVIDENCE) as Evidence[]).find((kind) => evidence.includes(kind)) ?? "declared";

/** Whether data moves along an edge, or the broker refuses it, or only would allow it. */
export function passageOf(evidence: Evidence[]): "flow" | "denied" | "permitted" {
  const kind = strongest(evidence);
  return kind === "seen" || kind === "declared" ? "flow" : kind;
}

const CHANGES: Record<Change["what"], string> = {
  stopped: "Stopped",
  resumed: "Resumed",
  state: "State changed",
  settings: "Settings changed",
  schema: "Schema changed",
  acl: "ACL changed",
  refused: "First refused",
  labels: "Labels changed",
  gap: "Gap in the audit feed",
};

function differences(before: unknown, after: unknown): string {
  const shown = (value: unknown) => (isTime(value) ? moment(value) : text(value) || "none");
  const [old, now] = [before ?? {}, after ?? {}] as Record<string, unknown>[];
  if (typeof old !== "object" || typeof now !== "object") return `${shown(before)} → ${shown(after)}`;
  return Object.keys({ ...old, ...now })
    .filter((key) => text(old[key]) !== text(now[key]))
    .map((key) => `${key} ${shown(old[key])} → ${shown(now[key])}`)
    .join("; ");
}

export function describeChange({ what, before, after, by }: Change): string {
  const values =
    what === "stopped" || what === "resumed" ? "" : what === "refused" ? text(after) : differences(before, after);
  return `${CHANGES[what]}${values && `: ${values}`}${by ? `, by ${by}` : ""}`;
}
