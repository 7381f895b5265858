import type { Answer, Edge, Node } from "../api/types";
import { count, few, moment, plural, rate } from "../model/format";
import { placeOf, standingOf } from "../model/picture";
import { EVIDENCE, TYPES } from "../model/words";

type Rows = [string, string | null | false][];

export const trafficOf = (node: Node, answer: Answer): Rows => [
  [node.type === "dataset" || node.type === "job" ? "System" : "Cluster", placeOf(node, answer)],
  ["Status", node.status],
  ["Messages", node.rate !== null && rate(node.rate)],
  ["Partitions", node.partitions !== null && count(node.partitions)],
  ["Last seen", node.last_seen ? moment(node.last_seen) : "never"],
];

export const nodeFacts = (node: Node, answer: Answer): Rows => [
  ["Type", `${TYPES[node.type].label}, ${standingOf(node).word}`],
  ...trafficOf(node, answer),
  ["Principals", few(node.principals)],
  ["Groups", few(node.groups)],
  ["Owner", node.owner],
  ["Tags", few(node.tags)],
];

export const edgeFacts = (edge: Edge): Rows => [
  ["State", edge.state],
  ["Evidence", edge.evidence.map((kind) => EVIDENCE[kind].label.toLowerCase()).join(", ")],
  ["Messages", edge.rate === null ? "rate not known" : rate(edge.rate)],
  ["Lag", edge.lag !== null && plural(edge.lag, "message")],
  ["First seen", edge.first_seen && moment(edge.first_seen)],
  ["Last seen", edge.last_seen ? moment(edge.last_seen) : "never"],
];
