import { useSyncExternalStore } from "react";
import { formatView, parseView, type View } from "../model/view";

const listeners = new Set<() => void>();
let view = parseView(location.search);

function read() {
  view = parseView(location.search);
  for (const listener of listeners) listener();
}

addEventListener("popstate", read);

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const currentView = () => view;
export const useView = () => useSyncExternalStore(subscribe, currentView);

export const hrefOf = (change: Partial<View>) => formatView({ ...view, ...change }) || "./";

/** `replace` is for the steps of one gesture, which Back should undo together. */
export function go(change: Partial<View>, { replace = false } = {}) {
  if (formatView({ ...view, ...change }) === formatView(view)) return;
  history[replace ? "replaceState" : "pushState"](null, "", hrefOf(change));
  read();
}
