import type { Subject } from "../lineage/usePicture";
import { type Folding, isFold } from "../model/fold";
import { lineOf } from "../model/picture";
import { useView } from "../shell/navigation";
import { ChangesPanel } from "../time/ChangesPanel";
import { BundlePanel } from "./BundlePanel";
import { EdgePanel } from "./EdgePanel";
import { FoldPanel } from "./FoldPanel";
import { NodePanel } from "./NodePanel";

export function SidePanel({ subject, folding }: { subject: Subject | undefined; folding: Folding | undefined }) {
  const view = useView();
  if (view.node && !isFold(view.node)) {
    return <NodePanel id={view.node} known={subject?.picture.nodes.find((node) => node.id === view.node)} />;
  }
  if (!subject || !folding) return null;
  const { picture, diff } = subject;
  const edges = picture.edges.filter((edge) => edge.id === view.edge || lineOf(edge, folding) === view.edge);
  if (edges.length === 1) return <EdgePanel edge={edges[0]!} picture={picture} />;
  if (edges.length) return <BundlePanel edges={edges} picture={picture} folding={folding} />;
  const folded = folding.folds.get(view.node);
  if (folded) return <FoldPanel key={folded.id} fold={folded} />;
  return diff && view.from ? <ChangesPanel diff={diff} picture={picture} /> : null;
}
