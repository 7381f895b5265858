import { useState } from "react";
import { fold, type Folding } from "../model/fold";
import type { View } from "../model/view";
import type { Subject } from "./usePicture";

interface Folded {
  subject: Subject;
  asked: string;
  layoutKey: string;
  folding: Folding;
}

/** A card that is on screen is never folded away by a live change: that would move the picture. */
export function useFolding(subject: Subject | undefined, view: View): Folded | undefined {
  const [last, setLast] = useState<Folded>();
  if (!subject) return undefined;
  const { nodes, edges, marks } = subject.picture;
  const layoutKey = `${subject.key} ${view.unfold}`;
  const pinned = [view.focus, view.node, ...view.expand];
  const before = last?.layoutKey === layoutKey ? last : undefined;
  const asked = pinned.join();
  if (before?.subject === subject && (before.asked === asked || !pinned.some((id) => before.folding.foldOf.has(id)))) {
    return before;
  }
  const drawn = before?.subject.picture.nodes.map(({ id }) => id).filter((id) => !before.folding.foldOf.has(id));
  const folding = fold(
    nodes,
    edges,
    new Set([...pinned, ...(drawn ?? [])]),
    view.unfold,
    ({ id }) => marks.get(id) ?? "",
  );
  const folded = { subject, asked, layoutKey, folding };
  setLast(folded);
  return folded;
}
