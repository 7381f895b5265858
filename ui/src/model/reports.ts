/** A report's columns: the server's headings, and those parts of its rows without which they would mislead. */

import type { Report } from "../api/types";
import { placeOf } from "./picture";

export type Row = Report["rows"][number];

/** By heading, the part of a row that is shown below its cell. The cluster is named where there are several. */
export function remarksOf({ headings, rows }: Report): Map<string, string> {
  const remarks = new Map<string, string>();
  const places = new Set(rows.map((row) => row.cluster).filter(Boolean));
  const named = headings.find((key) => key === "name" || key === "resource") ?? headings[0]!;
  if (places.size > 1 && !headings.includes("cluster")) remarks.set(named, "cluster");
  if (rows.some((row) => row.doubt)) remarks.set(headings.at(-1)!, "doubt");
  return remarks;
}

export function valueOf(report: Report, row: Row, key: string): unknown {
  if (key === "cluster") return placeOf({ namespace: String(row.cluster ?? "") }, report);
  if (key === "resource" && row.pattern_type === "prefixed") return `${row.resource} (prefix)`;
  return row[key];
}
