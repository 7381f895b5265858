/** The cards, lines and legend of an exported image. They look as canvas.css makes them look on screen. */

import { TriangleAlert } from "lucide-react";
import { count } from "../model/format";
import {
  ADVANCE,
  badgeWidth,
  CARD,
  type LegendEntry,
  MARKS,
  type Spotlight,
  textWidth,
  titleLines,
} from "../model/scene";
import { lookOf } from "../widgets/Icon";
import type { PlacedCard, PlacedLine } from "./drawing";
import { badgeOf, DASHES } from "./elements";

export type Palette = (name: string) => string;

export interface Highlight {
  chosen: string;
  spotlight: Spotlight | undefined;
}

const TONES = { added: "good", removed: "bad", changed: "warn" };
const FADED = 0.5;
const DIMMED = 0.22;

function clipped(text: string, width: number, advance: number): string {
  // XML has no way to write most control characters.
  const letters = [...text.replace(/[\p{Cc}\ufffe\uffff]/gu, " ")];
  let length = Math.min(letters.length, 100);
  while (length > 1 && textWidth(letters.slice(0, length).join(""), advance) > width) length--;
  return length === letters.length ? letters.join("") : `${letters.slice(0, length - 1).join("")}…`;
}

function pill(text: string, x: number, y: number, stroke: string, fill: string, colour: Palette) {
  const width = badgeWidth(text);
  return (
    <g transform={`translate(${x} ${y})`}>
      <rect x={-width / 2} y={-8.5} width={width} height={17} rx={8.5} fill={colour("surface")} stroke={stroke} />
      <text y={4} fontSize={11} fontWeight={600} textAnchor="middle" fill={fill}>
        {text}
      </text>
    </g>
  );
}

function icon(kind: string, x: number, y: number, colour: Palette, look?: "resting" | "dim") {
  const { Glyph, colour: tint } = lookOf(kind);
  const fill = colour(look === "dim" ? "card-edge" : tint);
  return (
    <>
      <rect x={x} y={y} width={20} height={20} rx={5} fill={fill} opacity={look === "resting" ? FADED : 1} />
      <Glyph x={x + 3.5} y={y + 3.5} size={13} color={colour("surface")} />
    </>
  );
}

export function cardShapes(card: PlacedCard, { chosen, spotlight }: Highlight, colour: Palette) {
  const { x, y, width, height } = card.box;
  const title = titleLines(card.title);
  const texts = [...title, ...(card.lines ?? [])];
  const caption = spotlight?.cards.get(card.id);
  const lit = card.id === chosen || caption !== undefined;
  const dim = !!spotlight && !lit;
  const failed = card.state === "failed";
  const resting = ["idle", "paused", "removed"].includes(card.state);
  const edge = dim ? "border" : card.mark ? TONES[card.mark] : lit ? "accent" : failed ? "bad" : "card-edge";
  const fill = dim ? "page" : card.mark ? `${TONES[card.mark]}-soft` : resting ? "page" : "surface";
  const outline = { width, height, rx: 10, fill: colour(fill), stroke: colour(card.id === chosen ? "accent" : edge) };
  const stub = (hidden: number | undefined, at: number) =>
    !!hidden && pill(`+${count(hidden)}`, at, height + 2, colour("card-edge"), colour("accent"), colour);
  return (
    <g key={card.id} className={lit ? "card lit" : "card"} transform={`translate(${x} ${y})`}>
      {card.stacked && [8, 4].map((by) => <rect key={by} {...outline} x={by} y={by} />)}
      <rect {...outline} strokeWidth={card.id === chosen ? 2.5 : 1} strokeDasharray={resting ? "4 3" : undefined} />
      {icon(card.kind, 10, 9, colour, dim ? "dim" : resting ? "resting" : undefined)}
      <text x={36} y={23} fontSize={12} fill={colour(caption ? "accent" : failed ? "bad" : "muted")}>
        {clipped(caption || card.subtitle, width - CARD.padding - CARD.icon, ADVANCE.small)}
      </text>
      {card.state === "active" && !caption && (
        <circle cx={width - 13} cy={19} r={3.5} fill={colour(dim ? "card-edge" : "good")} />
      )}
      {texts.map((text, row) => (
        <text
          key={row}
          x={10}
          y={46 + row * CARD.row}
          fontSize={row < title.length ? 14 : 12}
          fontWeight={row < title.length && !dim ? 600 : 400}
          fill={colour(row < title.length && !resting && !dim ? "text" : "muted")}
        >
          {clipped(text, width - CARD.padding, row < title.length ? ADVANCE.title : ADVANCE.small)}
        </text>
      ))}
      {card.noted && (
        <TriangleAlert x={width - 10} y={-7} size={15} color={colour("warn")} fill={colour("warn-soft")} />
      )}
      {card.mark && (
        <text x={10} y={-4} fontSize={11} fontWeight={600} fill={colour(TONES[card.mark])}>
          {`${MARKS[card.mark]} ${card.mark}`}
        </text>
      )}
      {stub(card.beyond?.inputs, 3)}
      {stub(card.beyond?.outputs, width - 3)}
    </g>
  );
}

function strokeOf({ evidence, mark, faded }: Pick<PlacedLine, "evidence" | "mark" | "faded">, lit?: boolean) {
  const tone = evidence === "denied" ? "bad" : mark && TONES[mark];
  return { tint: tone ?? (lit ? "accent" : "line"), strength: faded && !tone ? FADED : 1 };
}

export function lineShapes(line: PlacedLine, { chosen, spotlight }: Highlight, colour: Palette) {
  const lit = line.id === chosen || !!spotlight?.lines.has(line.id);
  const { tint, strength } = strokeOf(line, lit);
  const stroke = colour(tint);
  const { path, arrow, middle } = line.route;
  const badge = badgeOf(line);
  return (
    <g key={line.id} className={lit ? "line lit" : "line"}>
      <g opacity={spotlight && !lit ? DIMMED : strength}>
        <path d={path} fill="none" stroke={stroke} strokeWidth={line.width} strokeDasharray={DASHES[line.evidence]} />
        <path d={arrow} fill={stroke} />
      </g>
      {badge && pill(badge, middle.x, middle.y, stroke, colour("text"), colour)}
    </g>
  );
}

const LEGEND = { row: 28, gap: 20, sample: 32 };

/** Entries follow each other in rows no wider than `width`. */
export function legendShapes(entries: LegendEntry[], width: number, colour: Palette) {
  let [x, y] = [0, 0];
  const shapes = entries.map(({ line, kind, sign, text }, index) => {
    const indent = sign ? badgeWidth(sign) + 8 : line || kind ? LEGEND.sample : 0;
    const words = clipped(text, width - indent, ADVANCE.small);
    const length = indent + textWidth(words, ADVANCE.small);
    if (x + length > width) [x, y] = [0, y + LEGEND.row];
    const place = `translate(${x} ${y})`;
    x += length + LEGEND.gap;
    const stroke = line && strokeOf(line, line.lit);
    return (
      <g key={index} transform={place}>
        {line && (
          <path
            d="M0 10H24"
            stroke={colour(stroke!.tint)}
            opacity={stroke!.strength}
            strokeWidth={1.5}
            strokeDasharray={DASHES[line.evidence]}
          />
        )}
        {kind && icon(kind, 4, 0, colour)}
        {sign && pill(sign, badgeWidth(sign) / 2, 10, colour("card-edge"), colour("text"), colour)}
        <text x={indent} y={14} fontSize={12} fill={colour("muted")}>
          {words}
        </text>
      </g>
    );
  });
  return { shapes, height: y + LEGEND.row };
}
