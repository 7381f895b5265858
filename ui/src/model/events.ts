import type { FeedEvent } from "../api/types";
import { HOME, type View } from "./view";

export const EVENT_KINDS: Record<FeedEvent["kind"], { label: string; tone: "good" | "info" | "warn" | "bad" }> = {
  "flow-added": { label: "New flow", tone: "good" },
  "flow-stopped": { label: "Flow stopped", tone: "warn" },
  "first-refusal": { label: "First refusal", tone: "bad" },
  failed: { label: "Failed", tone: "bad" },
  recovered: { label: "Recovered", tone: "good" },
  "schema-changed": { label: "Schema changed", tone: "info" },
  "acl-changed": { label: "ACL changed", tone: "info" },
  removed: { label: "Removed", tone: "warn" },
  lag: { label: "Lag", tone: "warn" },
  "coverage-lost": { label: "Coverage lost", tone: "bad" },
};

/** The graph around an event, from just before it to just after. One about a source or an ACL has no node to focus on. */
export function comparisonOf({ kind, node, from, to }: FeedEvent, now: number): View {
  const around = /^[0-9a-f]{18}$/.test(node) ? { focus: node, depth: "1" } : { all: "1" };
  const include = kind === "first-refusal" ? ["denied"] : [];
  return { ...HOME, ...around, include, from, at: Date.parse(to) < now ? to : "" };
}
