import { toCsv } from "../model/csv";

export function download(name: string, content: Blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Without the byte order mark, Excel takes the text for a local encoding.
export const downloadCsv = (name: string, rows: unknown[][]) =>
  download(`${name}.csv`, new Blob(["\ufeff", toCsv(rows)], { type: "text/csv" }));
