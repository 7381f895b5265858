/** All that decides what is on screen. It lives in the URL's query, so every view can be shared. */

const TEXTS = [
  ...["page", "focus", "direction", "depth", "all", "since", "at", "from"],
  ...["node", "edge", "tab", "column", "report", "sort", "find", "range"],
  ...["job", "run", "system", "source", "operator", "value", "key", "after", "before", "kind", "record", "unlikely"],
  ...["topic", "partition", "offset"],
] as const;
const LISTS = ["include", "type", "cluster", "owner", "tag", "evidence", "prefix", "expand", "unfold", "keep"] as const;

export const FILTERS = ["type", "cluster", "owner", "tag", "evidence", "prefix"] as const;
export type FilterName = (typeof FILTERS)[number];

export type View = Record<(typeof TEXTS)[number], string> & Record<(typeof LISTS)[number], string[]>;

export function parseView(query: string): View {
  const params = new URLSearchParams(query);
  const listed = (name: string) => {
    const values = params.getAll(name);
    // The API spells `include` with commas; other values, such as an owner, may hold one.
    return [...new Set(name === "include" ? values.flatMap((value) => value.split(",")) : values)].filter(Boolean);
  };
  return Object.fromEntries([
    ...TEXTS.map((name) => [name, params.get(name) ?? ""]),
    ...LISTS.map((name) => [name, listed(name)]),
  ]);
}

export const HOME = parseView("");

export function formatView(view: View): string {
  const params = new URLSearchParams();
  for (const name of TEXTS) if (view[name]) params.set(name, view[name]);
  for (const name of LISTS) for (const value of view[name]) params.append(name, value);
  return params.size ? `?${params}` : "";
}

export const toggled = (values: string[], value: string) =>
  values.includes(value) ? values.filter((other) => other !== value) : [...values, value];

export const isFiltered = (view: View) => FILTERS.some((name) => view[name].length > 0);

/** Leaves the moment and what is included as they are, and forgets all else. */
export const fresh = (view: View): View => ({ ...HOME, at: view.at, since: view.since, include: view.include });

/** Undoes all that was added to the picture, or taken out of its stacks. */
export const COLLAPSED: Partial<View> = { expand: [], unfold: [], keep: [] };

export const selecting = (node: string): Partial<View> => ({ node, edge: "", column: "" });

/** The view that is left when a node or an edge is no more. */
export const without = (view: View, id: string): View => ({
  ...view,
  ...(view.focus === id && { ...COLLAPSED, focus: "", depth: "", direction: "" }),
  ...((view.node === id || view.edge === id) && selecting("")),
});

/** Of the present and over the gate's own period, as another moment or a time limit could hide a user. */
export const retiring = (topic: string): View => ({ ...HOME, page: "retire", topic });

/** Opens a node's surroundings, including what it takes for that node to be drawn. */
export function focusing(view: View, node: { id: string; internal?: boolean; state?: string }): View {
  const needed = [node.internal ? "internal" : "", node.state === "removed" ? "removed" : ""].filter(Boolean);
  return {
    ...fresh(view),
    page: view.page === "list" ? "list" : "",
    include: [...new Set([...view.include, ...needed])],
    focus: node.id,
    node: node.id,
  };
}
