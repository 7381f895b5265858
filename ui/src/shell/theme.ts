const SLOT = "lineage-theme";
const root = document.documentElement;

export function applySavedTheme() {
  const saved = localStorage.getItem(SLOT);
  if (saved) root.dataset.theme = saved;
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  if (next === system) {
    delete root.dataset.theme;
    localStorage.removeItem(SLOT);
  } else {
    root.dataset.theme = next;
    localStorage.setItem(SLOT, next);
  }
}
