import { Background, MiniMap, ReactFlow, ReactFlowProvider } from "@xyflow/react";
import { LayoutGrid, Maximize, Minus, Plus } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, type ReactNode, useCallback, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { LegendEntry, Scene, Spotlight } from "../model/scene";
import { Loading } from "../widgets/states";
import { Arrivals } from "./Arrivals";
import { settled } from "./drawing";
import { CardView, ExpandContext, LineView } from "./elements";
import { ExportMenu } from "./ExportMenu";
import { HoverCard, useHover } from "./HoverCard";
import { toSvg } from "./image";
import { neighbourOf } from "./keys";
import { useCamera } from "./useCamera";
import { useDrawing } from "./useDrawing";
import { useElements } from "./useElements";
import { LEAST_ZOOM } from "./viewport";

/** The handlers should be the same from one render to the next, or every card is drawn again. */
interface Props {
  label: string;
  scene: Scene;
  /** A new key lays the scene out anew. */
  layoutKey: string;
  /** So does this, but the view then stays where it is. */
  unfolded?: string;
  /** The card to start at, where the scene is too large to be read whole. */
  anchor?: string;
  chosen: string;
  spotlight?: Spotlight;
  onChoose: (kind: "card" | "line" | "nothing", id: string) => void;
  onOpen?: (id: string) => void;
  onExpand?: (id: string) => void;
  describe: (id: string) => ReactNode;
  rows: () => unknown[][];
  legend: ReactNode;
  imageLegend: () => LegendEntry[];
}

const NODE_TYPES = { card: CardView };
const EDGE_TYPES = { line: LineView };
const OPTIONS = { hideAttribution: true };
/** The small map is redrawn whole on every change, which is too slow past this many cards. */
const MAPPED_CARDS = 400;

export function Canvas(props: Props) {
  return (
    <ReactFlowProvider>
      <Board {...props} />
    </ReactFlowProvider>
  );
}

function Board({
  label,
  scene,
  layoutKey,
  unfolded = "",
  anchor = "",
  chosen,
  spotlight,
  onChoose,
  onOpen,
  onExpand,
  ...rest
}: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [tidied, setTidied] = useState(0);
  const drawing = useDrawing(scene, `${tidied} ${layoutKey}`, unfolded, frame);
  const { nodes, edges, complete } = useElements(drawing, chosen, spotlight);
  const camera = useCamera(drawing, frame, anchor, chosen);
  const { hovered, enter, leave } = useHover();

  const chooseCard = useCallback(
    (_: MouseEvent, { id }: { id: string }) => (leave(), onChoose("card", id)),
    [onChoose, leave],
  );
  const chooseLine = useCallback(
    (_: MouseEvent, { id }: { id: string }) => (leave(), onChoose("line", id)),
    [onChoose, leave],
  );
  const chooseNothing = useCallback(() => onChoose("nothing", ""), [onChoose]);
  const openCard = useCallback((_: MouseEvent, { id }: { id: string }) => onOpen?.(id), [onOpen]);

  const focusCard = (id: string) => {
    frame.current
      ?.querySelector<HTMLElement>(`.react-flow__node[data-id="${CSS.escape(id)}"]`)
      ?.focus({ preventScroll: true });
  };
  const cardAt = ({ target }: { target: EventTarget }) =>
    target instanceof HTMLElement && target.matches(".react-flow__node") ? target.dataset.id : undefined;
  const onKeyDown = (event: KeyboardEvent) => {
    const id = cardAt(event);
    if (!id || !drawing) return;
    if (event.key === "Enter" || event.key === " ") {
      flushSync(() => onChoose("card", id));
      if (id === chosen) document.getElementById("panel")?.focus();
    } else if (event.key === "Tab" && !event.shiftKey && id === chosen && document.getElementById("panel")) {
      // Else the panel would be a Tab past every remaining card.
      document.getElementById("panel")!.focus();
    } else if (event.key.startsWith("Arrow")) focusCard(neighbourOf(drawing, id, event.key) ?? id);
    else return;
    event.preventDefault();
  };

  return (
    <section
      ref={frame}
      className="canvas"
      aria-label={label}
      aria-busy={!complete || drawing?.scene !== scene}
      onKeyDown={onKeyDown}
      onFocus={(event) => event.target.matches(":focus-visible") && camera.reveal(cardAt(event) ?? "")}
    >
      <div className="canvas-tools">
        <div className="joined">
          <Tool label="Zoom in" icon={<Plus size={15} />} act={camera.zoomIn} />
          <Tool label="Zoom out" icon={<Minus size={15} />} act={camera.zoomOut} />
          <Tool label="Fit to screen" icon={<Maximize size={15} />} act={camera.fit} />
          <Tool label="Tidy the layout" icon={<LayoutGrid size={15} />} act={() => setTidied(tidied + 1)} />
        </div>
        {drawing && (
          <ExportMenu svg={() => toSvg(settled(drawing), { chosen, spotlight }, rest.imageLegend())} rows={rest.rows} />
        )}
        {rest.legend}
      </div>
      <ExpandContext value={onExpand}>
        <ReactFlow
          aria-label={label}
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          onNodeClick={chooseCard}
          onNodeDoubleClick={openCard}
          onEdgeClick={chooseLine}
          onPaneClick={chooseNothing}
          onNodeMouseEnter={enter}
          onNodeMouseLeave={leave}
          onEdgeMouseEnter={enter}
          onEdgeMouseLeave={leave}
          onMoveStart={leave}
          minZoom={LEAST_ZOOM}
          maxZoom={2}
          nodesDraggable={false}
          nodesConnectable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          disableKeyboardA11y
          zoomOnDoubleClick={false}
          deleteKeyCode={null}
          selectionKeyCode={null}
          panActivationKeyCode={null}
          proOptions={OPTIONS}
        >
          <Background gap={22} size={1.2} />
          {camera.overflows && complete && nodes.length <= MAPPED_CARDS && (
            <MiniMap pannable zoomable ariaLabel="Map of the whole picture" style={MAP_SIZE} />
          )}
        </ReactFlow>
      </ExpandContext>
      {!drawing && <Loading />}
      <Arrivals cards={drawing?.arrivals} onShow={(id) => onChoose("card", id)} />
      {hovered && <HoverCard at={hovered.rect}>{rest.describe(hovered.id)}</HoverCard>}
    </section>
  );
}

const MAP_SIZE = { width: 140, height: 84 };

function Tool({ label, icon, act }: { label: string; icon: ReactNode; act: () => void }) {
  return (
    <button className="button square" aria-label={label} title={label} onClick={act}>
      {icon}
    </button>
  );
}
