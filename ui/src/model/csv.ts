import { text } from "./format";
import type { Picture } from "./picture";

function cell(value: unknown): string {
  // A spreadsheet runs text that starts like a formula.
  const safe = typeof value !== "number" && /^\s*[=+\-@]|^[\t\r]/.test(text(value)) ? `'${text(value)}` : text(value);
  return /[",;\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export const toCsv = (rows: unknown[][]) => rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");

/** A row for each edge of these nodes, folded ones too, and for each of them that has none. */
export function pictureRows(picture: Pick<Picture, "nodes" | "edges">, nodes = picture.nodes): unknown[][] {
  const wanted = new Set(nodes.map(({ id }) => id));
  const edges = picture.edges.filter(({ source, target }) => wanted.has(source) || wanted.has(target));
  const ends = new Map(picture.nodes.map((node) => [node.id, [node.type, node.name, node.namespace]]));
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
