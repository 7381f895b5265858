import { useCallback, useMemo } from "react";
import { Canvas } from "../canvas/Canvas";
import { edgeFacts, nodeFacts } from "../details/facts";
import { pictureRows } from "../model/csv";
import { type Folding, isFold } from "../model/fold";
import { count, few } from "../model/format";
import { legendOf } from "../model/legend";
import { foldTitle, lineOf, type Picture, sceneOf } from "../model/picture";
import { focusing, selecting } from "../model/view";
import { currentView, go, useView } from "../shell/navigation";
import { Facts } from "../widgets/parts";
import { Failed } from "../widgets/states";
import { Legend } from "./Legend";
import { useSpotlight } from "./useSpotlight";

function choose(kind: "card" | "line" | "nothing", id: string) {
  go(kind === "line" ? { ...selecting(""), edge: id } : selecting(id));
}

function expand(id: string) {
  const { expand: open } = currentView();
  // What lies beyond a fold is reached through its members, which its panel lists.
  go(isFold(id) ? selecting(id) : { expand: [...new Set([...open, id])] });
}

export function GraphView({ picture, folding, layoutKey }: { picture: Picture; folding: Folding; layoutKey: string }) {
  const view = useView();
  const scene = useMemo(() => sceneOf(picture, folding), [picture, folding]);
  const { spotlight, error } = useSpotlight(view, picture, folding);
  const open = useCallback((id: string) => {
    const now = currentView();
    go(isFold(id) ? { ...selecting(""), unfold: [...now.unfold, id] } : focusing(now, { id }));
  }, []);

  const describe = (id: string) => {
    const folded = folding.folds.get(id);
    if (folded) {
      const names = folded.members.map((member) => member.name);
      return (
        <>
          <strong>{foldTitle(folded)}</strong>
          <p>{few(names, 5)}. Click to list them.</p>
        </>
      );
    }
    const node = picture.nodes.find((one) => one.id === id);
    const edges = picture.edges.filter((edge) => lineOf(edge, folding) === id);
    const line = scene.lines.find((one) => one.id === id);
    const title = (end: string) => scene.cards.find((card) => card.id === end)?.title;
    if (!node && !line) return null;
    return (
      <>
        <strong>{node ? node.name : `${title(line!.source)} → ${title(line!.target)}`}</strong>
        <Facts
          rows={
            node ? nodeFacts(node, picture) : edges.length > 1 ? [["Edges", count(edges.length)]] : edgeFacts(edges[0]!)
          }
        />
        {node?.notes[0] && <p className="hover-note">{node.notes[0]}</p>}
      </>
    );
  };

  const chosenName = picture.nodes.find(({ id }) => id === view.node)?.name;
  const lit = chosenName ? `The path of ${chosenName}${view.column && `, column ${view.column}`}` : "The chosen edge";
  return (
    <>
      {error && <Failed what="Its path could not be lit." error={error} />}
      <Canvas
        label="Lineage graph"
        scene={scene}
        layoutKey={layoutKey}
        unfolded={view.unfold.join()}
        anchor={view.focus || scene.cards.find((card) => card.mark)?.id}
        chosen={view.node || view.edge}
        spotlight={spotlight}
        onChoose={choose}
        onOpen={open}
        onExpand={expand}
        describe={describe}
        rows={() => pictureRows(picture)}
        legend={<Legend scene={scene} />}
        imageLegend={() => legendOf(scene, picture, spotlight && lit)}
      />
    </>
  );
}
