import { focusing, selecting, type View } from "../model/view";
import { currentView } from "../shell/navigation";

/** The ids of the nodes in the picture that is open, if one is. */
export const onScreen = new Set<string>();

/** Chooses a node where it stands if it is in the open picture, and else goes to it. */
export const showing = (node: Parameters<typeof focusing>[1]): Partial<View> =>
  onScreen.has(node.id) ? selecting(node.id) : focusing(currentView(), node);
