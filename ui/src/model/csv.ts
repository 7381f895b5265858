import { text } from "./format";
import type { Picture } from "./picture";

function cell(value: unknown): string {
  // A spreadsheet runs text that starts like a formula.
  const safe = typeof value !== "number" && /^\s*[=+\-@]|^[\t\r]/.test(text(value)) ? `'${text(value)}` : text(value);
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export const toCsv = (rows: unknown[][]) => rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");

/** A row for each edge, folded ones too, and for each node that has none. */
export function pictureRows({ nodes, edges }: Pick<Picture, "nodes" | "edges">): unknown[][] {
  const ends = new Map(nodes.map((node) => [node.id, [node.type, node.name, node.namespace]]));
  const linked = new Set(edges.flatMap((edge) => [edge.source, edge.target]));
  return [
    [
      ...["source", "target"].flatMap((end) => [`${end}_type`, end, `${end}_namespace`]),
      ...["state", "evidence", "messages_per_second", "lag", "last_seen"],
    ],
    ...edges.map((edge) => [
      ...ends.get(edge.source)!,
      ...ends.get(edge.target)!,
      ...[edge.state, edge.evidence.join(" "), edge.rate, edge.lag, edge.last_seen],
    ]),
    ...nodes
      .filter((node) => !linked.has(node.id))
      .map((node) => [...ends.get(node.id)!, "", "", "", node.state, "", node.rate, "", node.last_seen]),
  ];
}
