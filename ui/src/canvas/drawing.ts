/** A scene with a place for everything in it. */

import { type Box, boundsOf, type Layout, type Shape } from "../layout/geometry";
import { type Route, routesOf } from "../layout/routes";
import { badgeWidth, type Card, type Line, type Scene, sizeOf } from "../model/scene";

/** Set on what a live change brought or took. */
type Motion = "arriving" | "leaving" | undefined;

export interface PlacedCard extends Card {
  box: Box;
  motion: Motion;
}

export interface PlacedLine extends Line {
  route: Route;
  name: string;
  motion: Motion;
}

export interface Drawing {
  /** Drawings with one key are states of one picture. */
  key: string;
  /** Drawings of one subject differ only in which stacks are unfolded. */
  subject: string;
  scene: Scene;
  cards: PlacedCard[];
  lines: PlacedLine[];
  bounds: Box;
  /** Cards that the latest change of shape brought. */
  arrivals: PlacedCard[];
}

export function shapeOf({ cards, lines, wraps, columnGap = 44 }: Scene): Shape {
  const named = cards.toSorted((a, b) => (a.title === b.title ? 0 : a.title < b.title ? -1 : 1));
  return {
    nodes: named.map((card) => ({ id: card.id, ...sizeOf(card) })),
    edges: lines.map(({ id, source, target }) => ({ id, source, target })),
    columnGap: lines.reduce((gap, { label }) => (label ? Math.max(gap, 76, badgeWidth(label) + 20) : gap), columnGap),
    wraps,
  };
}

/** Reuses the objects of `before` where nothing differs, so that only what changed is drawn again. */
function succeed<T extends { id: string; motion: Motion }>(items: T[], before: T[] | undefined): T[] {
  if (!before) return items;
  const old = new Map(before.map((item) => [item.id, item]));
  const next = items.map((item): T => {
    const known = old.get(item.id);
    old.delete(item.id);
    if (!known || known.motion === "leaving") return { ...item, motion: "arriving" };
    const same = { ...item, motion: known.motion };
    return JSON.stringify(same) === JSON.stringify(known) ? known : same;
  });
  const gone = [...old.values()].filter((item) => item.motion !== "leaving");
  return [...next, ...gone.map((item): T => ({ ...item, motion: "leaving" }))];
}

const LABEL_HEIGHT = 20;

/** Where two cards have a line each way, one's label would cover the other's. */
function withLabelsApart(lines: Line[], routes: Map<string, Route>): Map<string, Route> {
  const byEnds = new Map(lines.map((line) => [`${line.source} ${line.target}`, line]));
  for (const line of lines.filter(({ label }) => label)) {
    const back = byEnds.get(`${line.target} ${line.source}`);
    if (!back) continue;
    const [upper, lower] = [line, back].map(({ id }) => routes.get(id)!).sort((a, b) => a.middle.y - b.middle.y) as [
      Route,
      Route,
    ];
    const by = Math.max(0, LABEL_HEIGHT - (lower.middle.y - upper.middle.y)) / 2;
    upper.middle = { ...upper.middle, y: upper.middle.y - by };
    lower.middle = { ...lower.middle, y: lower.middle.y + by };
  }
  return routes;
}

export function draw(key: string, subject: string, scene: Scene, layout: Layout, previous?: Drawing): Drawing {
  const before = previous?.key === key ? previous : undefined;
  const byId = new Map(scene.cards.map((card) => [card.id, card]));
  const routes = withLabelsApart(scene.lines, routesOf(scene.lines, layout));
  const placed = [...layout.boxes].flatMap(([id, box]) =>
    byId.has(id) ? { ...byId.get(id)!, box, motion: undefined } : [],
  );
  const lines = scene.lines.map((line) => ({
    ...line,
    route: routes.get(line.id)!,
    name: `${byId.get(line.source)!.title} to ${byId.get(line.target)!.title}`,
    motion: undefined,
  }));
  const cards = succeed<PlacedCard>(placed, before?.cards);
  const known = new Set(before?.cards.map((card) => card.id));
  const arrivals = before ? cards.filter((card) => !known.has(card.id)) : [];
  return {
    key,
    subject,
    scene,
    cards,
    lines: succeed<PlacedLine>(lines, before?.lines),
    bounds: boundsOf([...placed.map((card) => card.box), ...lines.flatMap(({ id }) => layout.bends.get(id) ?? [])]),
    arrivals: arrivals.length || !before ? arrivals : before.arrivals,
  };
}

export function settled(drawing: Drawing): Drawing {
  const stays = (item: { motion: Motion }) => item.motion !== "leaving";
  return { ...drawing, cards: drawing.cards.filter(stays), lines: drawing.lines.filter(stays) };
}
