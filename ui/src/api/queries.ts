import { keepPreviousData, QueryClient, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { View } from "../model/view";
import { get, type Params } from "./client";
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
  /** Shows the last answer until the new one comes. */
  smooth?: boolean;
  /** For answers that cost much and change little: asked again at this interval, and not on every change. */
  everyMs?: number;
  right?: Right;
}

export function useApi<T>(path: string, params: Params = {}, { enabled, smooth, everyMs, right }: Options = {}) {
  return useQuery({
    queryKey: [path, params],
    queryFn: () => get<T>(path, params, right),
    enabled,
    placeholderData: smooth ? keepPreviousData : undefined,
    ...(everyMs ? { refetchInterval: everyMs, staleTime: everyMs, meta: { slow: true } } : {}),
  });
}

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

// A feed that falls silent makes no change, so this one is asked by the clock.
export const useStatus = () => useApi<Status>("status", {}, { everyMs: 5000 });
