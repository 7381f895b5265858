import type { Change, Evidence, NodeType } from "../api/types";
import { text } from "./format";

export const TYPES: Record<NodeType, { label: string; many: string }> = {
  topic: { label: "Topic", many: "topics" },
  application: { label: "Application", many: "applications" },
  "streams-app": { label: "Streams app", many: "Streams apps" },
  connector: { label: "Connector", many: "connectors" },
  "ksql-query": { label: "ksqlDB query", many: "ksqlDB queries" },
  "flink-job": { label: "Flink job", many: "Flink jobs" },
  job: { label: "Job", many: "jobs" },
  dataset: { label: "Dataset", many: "datasets" },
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

export function describeChange({ what, before, after, by }: Change): string {
  const plain = what === "stopped" || what === "resumed" || (before == null && after == null);
  const values = plain ? "" : `: ${text(before) || "none"} → ${text(after) || "none"}`;
  return `${CHANGES[what]}${values}${by ? `, by ${by}` : ""}`;
}
