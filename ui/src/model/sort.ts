import { text } from "./format";

const collator = new Intl.Collator("en", { numeric: true });

/** The rows in which one of the values holds these words, in any case. */
export function matching<T>(rows: T[], words: string, valuesOf: (row: T) => unknown[]): T[] {
  const sought = words.trim().toLowerCase();
  return sought
    ? rows.filter((row) => valuesOf(row).some((value) => text(value).toLowerCase().includes(sought)))
    : rows;
}

/** Numbers by size, also inside names. What is unknown comes last, either way. */
export function sortedBy<T>(rows: T[], valueOf: (row: T) => unknown, descending = false): T[] {
  const keyed = rows.map((row) => {
    const value = valueOf(row);
    return { row, value, words: text(value) };
  });
  keyed.sort((a, b) => {
    if (!a.words || !b.words) return Number(!a.words) - Number(!b.words);
    const order =
      typeof a.value === "number" && typeof b.value === "number"
        ? a.value - b.value
        : collator.compare(a.words, b.words);
    return descending ? -order : order;
  });
  return keyed.map(({ row }) => row);
}
