/** Reading, editing labels and seeing Flink records can each need a token of their own. */
export type Right = "read" | "write" | "records";

// Kept for this tab only, and by path, as several servers can share one origin behind a proxy.
const slot = (right: Right) => `lineage-token:${location.pathname}:${right}`;

const saved = (right: Right) => sessionStorage.getItem(slot(right));

export function saveToken(right: Right, token: string) {
  sessionStorage.setItem(slot(right), token);
}

export const hasToken = (right: Right) => saved(right) !== null;

export function credentials(right: Right): Record<string, string> {
  const bearer = (right === "write" && saved("write")) || saved("read");
  const records = right === "records" && saved("records");
  return { ...(bearer && { Authorization: `Bearer ${bearer}` }), ...(records && { "X-Records-Token": records }) };
}
