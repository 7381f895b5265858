import { useEffect, useState } from "react";
import { useOverview } from "../api/queries";
import { isFiltered, type View } from "../model/view";
import { go } from "../shell/navigation";

/** A larger estate opens on the overview. */
const DRAWN_WHOLE = 150;

/** Whether the view is drawn, or the overview stands in for it. */
export function useEstate(view: View) {
  const narrowed = !!view.focus || isFiltered(view) || !!view.all || view.page === "list";
  const overview = useOverview(view, !narrowed);
  const size = overview.data?.nodes;
  const small = size !== undefined && size <= DRAWN_WHOLE;

  // Once the whole estate is on screen, neither its growth nor a wider `include` takes it away. The address says so.
  const [whole, setWhole] = useState(false);
  if (whole ? narrowed : !narrowed && small && size > 0) setWhole(!whole);
  const outgrown = whole && !narrowed && !overview.outdated && size !== undefined && !small;
  useEffect(() => {
    if (outgrown) go({ all: "1" }, { replace: true });
  }, [outgrown]);
  return { overview, small, drawn: narrowed || small || whole };
}
