import { type EdgeProps, Handle, type NodeProps, Position } from "@xyflow/react";
import { TriangleAlert } from "lucide-react";
import { createContext, memo, use } from "react";
import { count } from "../model/format";
import { badgeWidth, type Line, MARKS, titleLines } from "../model/scene";
import { Icon } from "../widgets/Icon";
import type { PlacedLine } from "./drawing";
import type { CardNode, LineEdge } from "./useElements";

export const ExpandContext = createContext<((id: string) => void) | undefined>(undefined);

function Stub({ id, side, hidden }: { id: string; side: "inputs" | "outputs"; hidden: number | undefined }) {
  const expand = use(ExpandContext);
  if (!hidden) return null;
  const label = `Show ${count(hidden)} more of its ${side}`;
  return (
    <button
      className={`stub ${side}`}
      aria-label={`+${count(hidden)}: ${label}`}
      title={label}
      onClick={(event) => {
        event.stopPropagation();
        expand?.(id);
      }}
    >
      +{count(hidden)}
    </button>
  );
}

export const CardView = memo(function CardView({ data: { card, caption } }: NodeProps<CardNode>) {
  const [first, second] = titleLines(card.title);
  return (
    <div className={card.stacked ? "card stacked" : "card"}>
      <div className="card-head">
        <Icon kind={card.kind} small />
        <span className={caption ? "card-line caption" : "card-line"}>{caption || card.subtitle}</span>
        {card.state === "active" && !caption && <i className="dot active" />}
      </div>
      <div className="card-title">
        <span>{first}</span>
        {second && <span>{second}</span>}
      </div>
      {card.lines?.map((line, index) => (
        <div className="card-line" key={index}>
          {line}
        </div>
      ))}
      {card.noted && <TriangleAlert className="card-noted" size={18} aria-hidden />}
      {card.mark && <span className="card-mark">{`${MARKS[card.mark]} ${card.mark}`}</span>}
      <Stub id={card.id} side="inputs" hidden={card.beyond?.inputs} />
      <Stub id={card.id} side="outputs" hidden={card.beyond?.outputs} />
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </div>
  );
});

export const DASHES: Record<Line["evidence"], string | undefined> = {
  seen: undefined,
  declared: "7 4",
  permitted: "2 4",
  denied: "4 3",
};

/** Says in a sign or in words what colour alone would otherwise say. */
export function badgeOf(line: PlacedLine): string {
  const sign = line.evidence === "denied" ? "×" : line.route.backward ? "←" : "";
  return [line.mark && MARKS[line.mark], sign, line.label].filter(Boolean).join(" ");
}

export const LineView = memo(function LineView({ data }: EdgeProps<LineEdge>) {
  const { line } = data!;
  const { path, arrow, middle } = line.route;
  const badge = badgeOf(line);
  return (
    <>
      <path className="line-reach" d={path} />
      <path className="line" d={path} strokeWidth={line.width} strokeDasharray={DASHES[line.evidence]} />
      <path className="line-arrow" d={arrow} />
      {badge && (
        <g className="line-badge" transform={`translate(${middle.x} ${middle.y})`}>
          <rect x={-badgeWidth(badge) / 2} y={-8.5} width={badgeWidth(badge)} height={17} rx={8.5} />
          <text y={4}>{badge}</text>
        </g>
      )}
    </>
  );
});
