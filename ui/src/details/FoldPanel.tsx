import { Expand } from "lucide-react";
import { useState } from "react";
import type { Fold } from "../model/fold";
import { count } from "../model/format";
import { foldTitle } from "../model/picture";
import { matching, sortedBy } from "../model/sort";
import { selecting } from "../model/view";
import { go, useView } from "../shell/navigation";
import { Link } from "../widgets/Link";
import { NameFilter } from "../widgets/NameFilter";
import { NodeLink, Panel, StateOf } from "../widgets/parts";
import { Some } from "../widgets/Some";

export function FoldPanel({ fold }: { fold: Fold }) {
  const view = useView();
  const [words, setWords] = useState("");
  const members = matching(fold.members, words, (node) => [node.name]);
  const top = (
    <div className="panel-actions">
      <NameFilter words={words} onChange={setWords} />
      <Link className="button" to={{ ...selecting(""), unfold: [...view.unfold, fold.id] }}>
        <Expand size={15} aria-hidden /> Draw all {count(fold.members.length)}
      </Link>
    </div>
  );
  return (
    <Panel
      title={foldTitle(fold)}
      subtitle="Folded into one card"
      kind={fold.type}
      top={top}
      onClose={() => go(selecting(""))}
    >
      {!members.length && <p className="muted">No name matches.</p>}
      <Some items={sortedBy(members, (node) => node.name)} first={50}>
        {(node) => (
          <div className="spread">
            <NodeLink node={node} to={selecting(node.id)} />
            <StateOf node={node} />
          </div>
        )}
      </Some>
    </Panel>
  );
}
