import { get, type Params, statusOf } from "../api/client";
import { nodePath, scopeOf, useAsked } from "../api/queries";
import type { Details, Diff, Found, Graph } from "../api/types";
import { combine, type Picture } from "../model/picture";
import { FILTERS, type View } from "../model/view";

/** The most nodes that are asked for at once. */
export const NODE_LIMIT = 2500;
export const DEFAULT_DEPTH = "3";

export interface Subject {
  /** The same for every moment of one view, so that cards stay in place as time moves. */
  key: string;
  /** All that was asked. If it is the same as before, what differs is a live change. */
  question: string;
  focus: string;
  picture: Picture;
  diff?: Diff;
  /** The focus as it is today, where it was not yet known at the moment shown. */
  later?: Details;
}

function paramsOf(view: View): Params {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, view[name]]));
  const depth = view.depth === "all" ? "" : view.depth || DEFAULT_DEPTH;
  const walk = view.focus ? { focus: view.focus, direction: view.direction, depth } : {};
  return { ...scopeOf(view), ...filters, ...walk, limit: NODE_LIMIT };
}

function ifAbsent(error: Error): undefined {
  if (statusOf(error) !== 404) throw error;
}

async function fetchPicture(view: View): Promise<Pick<Subject, "picture" | "diff">> {
  const params = paramsOf(view);
  const { from, at: to, focus } = view;
  const [graph, earlier, diff, ...neighbours] = await Promise.all([
    get<Graph>("graph", params),
    from ? get<Graph>("graph", { ...params, at: from }).catch(ifAbsent) : undefined,
    from ? get<Diff>("diff", { from, to, focus, include: params.include, limit: NODE_LIMIT }) : undefined,
    // Without the filters, as `+N` counts what they hide too. An expanded node that has gone spoils nothing else.
    ...view.expand.map((id) =>
      get<Graph>("graph", { ...scopeOf(view), focus: id, depth: 1, limit: NODE_LIMIT }).catch(ifAbsent),
    ),
  ]);
  const expanded = view.expand.flatMap((id, index): [string, Graph][] =>
    neighbours[index] ? [[id, neighbours[index]]] : [],
  );
  return { picture: combine(graph, expanded, diff && { earlier, diff }), diff };
}

/** An empty picture of the moment, which is all that the timeline needs. */
async function fetchBeforeFocus(view: View): Promise<Pick<Subject, "picture" | "later">> {
  const [later, then] = await Promise.all([
    get<Details>(nodePath(view.focus)),
    get<Found>("nodes", { at: view.at, limit: 1 }),
  ]);
  return { picture: combine({ ...then, nodes: [], edges: [], omitted: 0 }), later };
}

export function usePicture(view: View, enabled: boolean) {
  const params = paramsOf(view);
  const question = JSON.stringify([params, view.expand, view.from]);
  const ask = async (): Promise<Subject> => ({
    key: JSON.stringify({ ...params, at: "", comparing: !!view.from }),
    question,
    focus: view.focus,
    ...(await fetchPicture(view).catch((error: Error) =>
      statusOf(error) === 404 && view.at && view.focus ? fetchBeforeFocus(view) : Promise.reject(error),
    )),
  });
  return useAsked(["picture", question], ask, { enabled, smooth: true });
}
