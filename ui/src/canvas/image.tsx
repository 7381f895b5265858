/** A drawing as a file that stands alone: plain shapes and text, in the current theme's colours. */

import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import type { LegendEntry } from "../model/scene";
import type { Drawing } from "./drawing";
import { cardShapes, type Highlight, legendShapes, lineShapes, type Palette } from "./shapes";

const MARGIN = 48;
/** Browsers refuse larger canvases. */
const MOST_PIXELS = 16_000_000;
const LONGEST_SIDE = 16_000;
const NARROWEST = 520;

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

export function toSvg({ cards, lines, bounds }: Drawing, highlight: Highlight, entries: LegendEntry[]): Blob {
  const colour = readPalette();
  const [x, y] = [bounds.x - MARGIN, bounds.y - MARGIN];
  const inner = Math.max(NARROWEST, bounds.width);
  const legend = legendShapes(entries, inner, colour);
  const [width, height] = [inner + 2 * MARGIN, bounds.height + legend.height + 2.5 * MARGIN];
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
      {lines.map((line) => lineShapes(line, highlight, colour))}
      {cards.map((card) => cardShapes(card, highlight, colour))}
      <g className="legend" transform={`translate(${bounds.x} ${bounds.y + bounds.height + MARGIN})`}>
        {legend.shapes}
      </g>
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
