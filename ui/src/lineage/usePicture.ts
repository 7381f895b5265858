import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { get, type Params, statusOf } from "../api/client";
import { scopeOf } from "../api/queries";
import type { Diff, Graph } from "../api/types";
import { combine, type Picture } from "../model/picture";
import { FILTERS, type View } from "../model/view";

/** The most nodes that are asked for at once. */
export const NODE_LIMIT = 2500;
export const DEFAULT_DEPTH = "3";

export interface Subject {
  /** The same for every moment of one view, so that cards stay in place as time moves. */
  key: string;
  picture: Picture;
  diff?: Diff;
}

function questionOf(view: View): Params {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, view[name]]));
  const depth = view.depth === "all" ? "" : view.depth || DEFAULT_DEPTH;
  const walk = view.focus ? { focus: view.focus, direction: view.direction, depth } : {};
  return { ...scopeOf(view), ...filters, ...walk, limit: NODE_LIMIT };
}

async function fetchSubject(question: Params, expand: string[], from: string): Promise<Subject> {
  const [graph, expanded, earlier, diff] = await Promise.all([
    get<Graph>("graph", question),
    // A node that was expanded may have gone since, which spoils nothing else.
    expand.length
      ? get<Graph>("graph", { ...question, focus: expand, direction: "", depth: 1 }).catch(ifAbsent)
      : undefined,
    from ? get<Graph>("graph", { ...question, at: from }).catch(ifAbsent) : undefined,
    from
      ? get<Diff>("diff", {
          from,
          to: question.at,
          include: question.include,
          focus: question.focus,
          limit: NODE_LIMIT,
        })
      : undefined,
  ]);
  return {
    key: JSON.stringify({ ...question, at: "", comparing: !!from }),
    picture: combine(graph, expanded, diff && { earlier, diff }),
    diff,
  };
}

function ifAbsent(error: Error): undefined {
  if (statusOf(error) !== 404) throw error;
}

export function usePicture(view: View, enabled: boolean) {
  const question = questionOf(view);
  return useQuery({
    queryKey: ["picture", question, view.expand, view.from],
    queryFn: () => fetchSubject(question, view.expand, view.from),
    placeholderData: keepPreviousData,
    enabled,
  });
}
