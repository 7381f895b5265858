/** A drawing as a file that stands alone: plain shapes and text, in the current theme's colours. */

import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { ADVANCE, CARD, MARKS, textWidth, titleLines } from "../model/scene";
import { lookOf } from "../widgets/Icon";
import type { Drawing, PlacedCard, PlacedLine } from "./drawing";
import { badgeOf, badgeWidth, DASHES } from "./elements";

const MARGIN = 48;
/** Browsers refuse larger canvases. */
const MOST_PIXELS = 16_000_000;
const LONGEST_SIDE = 16_000;
const TONES = { added: "good", removed: "bad", changed: "warn" };

type Palette = (name: string) => string;

function readPalette(): Palette {
  const known = new Map<string, string>();
  return (name) => {
    if (!known.has(name)) {
      const probe = document.body.appendChild(document.createElement("i"));
      probe.style.color = `var(--${name})`;
      known.set(name, getComputedStyle(probe).color);
      probe.remove();
    }
    return known.get(name)!;
  };
}

function clipped(text: string, width: number, advance: number): string {
  // XML has no way to write most control characters.
  const letters = [...text.replace(/[\p{Cc}\ufffe\uffff]/gu, " ")];
  let length = Math.min(letters.length, 100);
  while (length > 1 && textWidth(letters.slice(0, length).join(""), advance) > width) length--;
  return length === letters.length ? letters.join("") : `${letters.slice(0, length - 1).join("")}…`;
}

function cardShapes(card: PlacedCard, colour: Palette) {
  const { x, y, width, height } = card.box;
  const { Glyph, colour: tint } = lookOf(card.kind);
  const title = titleLines(card.title);
  const texts = [...title, ...(card.lines ?? [])];
  const resting = card.state === "idle" || card.state === "removed";
  const outline = {
    width,
    height,
    rx: 10,
    fill: colour("surface"),
    stroke: colour(card.mark ? TONES[card.mark] : "card-edge"),
  };
  return (
    <g key={card.id} transform={`translate(${x} ${y})`}>
      {card.stacked && <rect {...outline} x={5} y={5} />}
      <rect {...outline} strokeDasharray={resting ? "4 3" : undefined} />
      <rect x={10} y={9} width={20} height={20} rx={5} fill={colour(tint)} opacity={resting ? 0.5 : 1} />
      <Glyph x={13.5} y={12.5} size={13} color={colour("surface")} />
      <text x={36} y={23} fontSize={12} fill={colour(card.state === "failed" ? "bad" : "muted")}>
        {clipped(card.subtitle, width - CARD.padding - CARD.icon, ADVANCE.small)}
      </text>
      {texts.map((text, row) => (
        <text
          key={row}
          x={10}
          y={46 + row * CARD.row}
          fontSize={row < title.length ? 14 : 12}
          fontWeight={row < title.length ? 600 : 400}
          fill={colour(row < title.length && !resting ? "text" : "muted")}
        >
          {clipped(text, width - CARD.padding, row < title.length ? ADVANCE.title : ADVANCE.small)}
        </text>
      ))}
      {card.mark && (
        <text x={10} y={-4} fontSize={11} fontWeight={600} fill={colour(TONES[card.mark])}>
          {`${MARKS[card.mark]} ${card.mark}`}
        </text>
      )}
    </g>
  );
}

function lineShapes(line: PlacedLine, colour: Palette) {
  const stroke = colour(line.evidence === "denied" ? "bad" : line.mark ? TONES[line.mark] : "line");
  const { path, arrow, middle } = line.route;
  const badge = badgeOf(line);
  return (
    <g key={line.id} opacity={line.faded && !badge ? 0.55 : 1}>
      <path d={path} fill="none" stroke={stroke} strokeWidth={line.width} strokeDasharray={DASHES[line.evidence]} />
      <path d={arrow} fill={stroke} />
      {badge && (
        <g transform={`translate(${middle.x} ${middle.y})`}>
          <rect
            x={-badgeWidth(badge) / 2}
            y={-8.5}
            width={badgeWidth(badge)}
            height={17}
            rx={8.5}
            fill={colour("surface")}
            stroke={stroke}
          />
          <text y={4} fontSize={11} textAnchor="middle" fill={colour("text")}>
            {badge}
          </text>
        </g>
      )}
    </g>
  );
}

export function toSvg({ cards, lines, bounds }: Drawing): Blob {
  const colour = readPalette();
  const [x, y] = [bounds.x - MARGIN, bounds.y - MARGIN];
  const [width, height] = [bounds.width + 2 * MARGIN, bounds.height + 2 * MARGIN];
  const holder = document.createElement("div");
  const root = createRoot(holder);
  const image = (
    <svg
      width={width}
      height={height}
      viewBox={`${x} ${y} ${width} ${height}`}
      fontFamily="Inter, system-ui, Arial, sans-serif"
    >
      <rect x={x} y={y} width={width} height={height} fill={colour("page")} />
      {lines.map((line) => lineShapes(line, colour))}
      {cards.map((card) => cardShapes(card, colour))}
    </svg>
  );
  flushSync(() => root.render(image));
  const text = new XMLSerializer().serializeToString(holder.firstChild!);
  root.unmount();
  return new Blob([text], { type: "image/svg+xml" });
}

export async function toPng(svg: Blob): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  try {
    await image.decode();
    const { width, height } = image;
    const scale = Math.min(2, Math.sqrt(MOST_PIXELS / (width * height)), LONGEST_SIDE / Math.max(width, height));
    const canvas = new OffscreenCanvas(Math.round(width * scale), Math.round(height * scale));
    canvas.getContext("2d")!.drawImage(image, 0, 0, canvas.width, canvas.height);
    return await canvas.convertToBlob();
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
