import { useSyncExternalStore } from "react";
import { formatView, parseView, type View } from "../model/view";

const listeners = new Set<() => void>();
let view = parseView(location.search);
let lastGesture: unknown;

function read() {
  view = parseView(location.search);
  for (const listener of listeners) listener();
}

addEventListener("popstate", () => {
  lastGesture = undefined;
  read();
});

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const currentView = () => view;
export const useView = () => useSyncExternalStore(subscribe, currentView);

export const hrefOf = (change: Partial<View>) => formatView({ ...view, ...change }) || "./";

interface Step {
  /** Corrects the address, and makes no step for Back. */
  replace?: boolean;
  /** Changes that follow each other with the same gesture, such as one drag, are one step for Back. */
  gesture?: unknown;
}

export function go(change: Partial<View>, { replace, gesture }: Step = {}) {
  if (formatView({ ...view, ...change }) === formatView(view)) return;
  const goesOn = gesture !== undefined && gesture === lastGesture;
  history[replace || goesOn ? "replaceState" : "pushState"](null, "", hrefOf(change));
  if (!replace) lastGesture = gesture;
  read();
}
