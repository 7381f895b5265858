import { keepPreviousData, type Query, QueryClient, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { View } from "../model/view";
import { get, mayPass, needsToken, type Params, waitOf } from "./client";
import type { Right } from "./tokens";
import type { Details, Impact, Overview, Status } from "./types";

// The change stream says when to ask again, so nothing is retried and little is polled.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: false, refetchOnWindowFocus: false, networkMode: "always", staleTime: Infinity, gcTime: 60_000 },
    mutations: { networkMode: "always" },
  },
});

interface Options {
  enabled?: boolean;
  /** Shows the answer to the last question until the new one comes. */
  smooth?: boolean;
  /** For answers that cost much and change little: asked again at this interval, and not on every change. */
  everyMs?: number;
  right?: Right;
}

/** A question's answer so far. There is both an answer and an error when asking again has failed. */
export interface Asked<T> {
  data: T | undefined;
  error: Error | null;
  /** The answer is to the question before. */
  outdated: boolean;
}

/** Asking again takes the error away meanwhile, and with it the field in which the token is being typed. */
export const awaitsToken = ({ state }: { state: Pick<Query["state"], "error"> }) => needsToken(state.error);

export function useAsked<T>(key: unknown[], ask: () => Promise<T>, { enabled, smooth, everyMs }: Options): Asked<T> {
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: key,
    queryFn: ask,
    enabled,
    placeholderData: smooth ? keepPreviousData : undefined,
    refetchInterval: (query) => !awaitsToken(query) && (waitOf(query.state.error) ?? everyMs ?? false),
    refetchOnWindowFocus: (query) => !!everyMs && !awaitsToken(query),
    ...(everyMs ? { staleTime: everyMs, meta: { slow: true } } : {}),
  });
  const [last, setLast] = useState<T>();
  if (smooth && data !== undefined && data !== last) setLast(data);
  if (!error) return { data, error, outdated: isPlaceholderData };
  return { data: mayPass(error) ? (data ?? last) : undefined, error, outdated: data === undefined };
}

export const useApi = <T>(path: string, params: Params = {}, options: Options = {}) =>
  useAsked([path, params], () => get<T>(path, params, options.right), options);

export const scopeOf = (view: View): Params => ({ at: view.at, since: view.since, include: view.include.join(",") });

export const nodePath = (id: string) => `nodes/${encodeURIComponent(id)}`;

/** The overview of more nodes than this costs the server too much to ask for on every change. */
const COSTLY_OVERVIEW = 2000;

export function useOverview(view: View, enabled = true) {
  const [costly, setCostly] = useState(false);
  const options = { enabled, smooth: true, everyMs: costly ? 15_000 : undefined };
  const query = useApi<Overview>("overview", { ...scopeOf(view), at: "" }, options);
  if (!costly && query.data && query.data.nodes > COSTLY_OVERVIEW) setCostly(true);
  return query;
}

export const useDetails = (view: View, id: string) => useApi<Details>(nodePath(id), scopeOf(view));

export const IMPACT_LIMIT = 2000;

export function useImpact(view: View, upstream: boolean, enabled = true) {
  const params = { ...scopeOf(view), node: view.node, column: view.column, upstream, limit: IMPACT_LIMIT };
  return useApi<Impact>("impact", params, { enabled });
}

// Neither a feed that falls silent nor a server that hangs makes a change, so this one is asked by the clock.
export const useStatus = () => useAsked(["status"], () => get<Status>("status", {}, "read", 4000), { everyMs: 5000 });
