import { useView } from "./navigation";

/** Moves the focus to the first of these that is on the page. */
function skipTo(...selectors: string[]) {
  selectors
    .map((selector) => document.querySelector<HTMLElement>(selector))
    .find(Boolean)
    ?.focus({ preventScroll: true });
}

/** Out of sight until they have the focus. */
export function SkipLinks() {
  const { node, edge, operator, record } = useView();
  return (
    <>
      <button
        className="button skip"
        onClick={() => skipTo(".react-flow__node.chosen", ".react-flow__node", ".table", "main")}
      >
        Skip to the content
      </button>
      {(node || edge || operator || record) && (
        <button className="button skip" onClick={() => skipTo("#panel", "main")}>
          Skip to the details
        </button>
      )}
    </>
  );
}
