import { useEffect, useMemo, useState } from "react";
import { fold, type Folding, keeping, openedBy, opening } from "../model/fold";
import type { View } from "../model/view";
import { go } from "../shell/navigation";
import type { Subject } from "./usePicture";

interface Folded {
  subject: Subject;
  folded: Folding;
  opened: string;
  folding: Folding;
  /** What the address must gain to give this folding. */
  change?: Partial<View>;
}

/** A live change never folds away a card that is on screen. Such cards go into the address, so that a link shows them. */
export function useFolding(subject: Subject | undefined, view: View): Folding | undefined {
  const folded = useMemo(() => subject && fold(subject.picture, subject.focus), [subject]);
  const [last, setLast] = useState<Folded>();
  const change = last?.change;
  useEffect(() => change && go(change, { replace: true }), [change]);
  if (!subject || !folded) return undefined;

  const opened = openedBy(view, subject.picture, folded);
  if (last?.folded === folded && last.opened === opened.join()) return last.folding;
  const next: Folded = { subject, folded, opened: opened.join(), folding: opening(folded, opened) };
  const isLiveChange =
    last?.subject.question === subject.question &&
    last.opened === openedBy(view, last.subject.picture, last.folded).join();
  if (isLiveChange) {
    const drawn = last.subject.picture.nodes.map(({ id }) => id).filter((id) => !last.folding.foldOf.has(id));
    next.change = keeping(new Set(drawn), next.folding, view);
    if (next.change) next.folding = opening(folded, openedBy({ ...view, ...next.change }, subject.picture, folded));
  }
  setLast(next);
  return next.folding;
}
