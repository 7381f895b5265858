import type { Edge, Node } from "@xyflow/react";
import { useEffect, useMemo, useState } from "react";
import type { Spotlight } from "../model/scene";
import { EVIDENCE } from "../model/words";
import type { Drawing, PlacedCard, PlacedLine } from "./drawing";

export type CardNode = Node<{ card: PlacedCard; caption: string }, "card">;
export type LineEdge = Edge<{ line: PlacedLine }, "line">;

/** So many elements are mounted or restyled in one frame, so that a large picture never blocks the page. */
const PER_FRAME = 60;
/** A picture of no more elements than this is drawn at once. */
const SMALL = 160;

/** Set on each element and not on the canvas, whose class would restyle all of them in one frame. */
type Role = "" | "dim" | "lit" | "chosen" | "lit chosen";

function roleOf(chosen: boolean, lit: boolean | undefined): Role {
  if (chosen) return lit ? "lit chosen" : "chosen";
  return lit === undefined ? "" : lit ? "lit" : "dim";
}

const classes = (...names: (string | false | undefined)[]) => names.filter(Boolean).join(" ");

function nodeOf(card: PlacedCard, role: Role, caption: string): CardNode {
  const { x, y, width, height } = card.box;
  const label = [
    card.title,
    card.subtitle,
    card.state === "active" && !card.stacked && "active",
    ...(card.lines ?? []),
    card.mark,
    card.noted && "has notes",
    caption,
  ];
  return {
    id: card.id,
    type: "card",
    position: { x, y },
    width,
    height,
    measured: { width, height },
    data: { card, caption },
    className: classes(card.state, card.mark && `was-${card.mark}`, card.motion, role),
    ariaLabel: label.filter(Boolean).join(", "),
  };
}

function edgeOf(line: PlacedLine, role: Role): LineEdge {
  return {
    id: line.id,
    type: "line",
    source: line.source,
    target: line.target,
    data: { line },
    className: classes(line.evidence, line.faded && "faded", line.mark && `was-${line.mark}`, line.motion, role),
    ariaLabel: line.evidence === "seen" ? line.name : `${line.name}, ${EVIDENCE[line.evidence].label.toLowerCase()}`,
    domAttributes: { "aria-description": line.label },
  };
}

// React Flow draws an element again unless it is handed the very same object.
const made = new WeakMap<object, { variant: string; element: CardNode | LineEdge }>();

function remembered<T extends CardNode | LineEdge>(item: object, variant: unknown[], make: () => T): T {
  const name = JSON.stringify(variant);
  if (made.get(item)?.variant !== name) made.set(item, { variant: name, element: make() });
  return made.get(item)!.element as T;
}

interface Elements {
  key: string;
  nodes: CardNode[];
  edges: LineEdge[];
}

/** One frame's progress from what is shown towards what is wanted. */
function advance(shown: Elements, wanted: Elements): Elements {
  const old = shown.key === wanted.key ? shown : { nodes: [], edges: [] };
  let budget = PER_FRAME;
  const step = <T extends CardNode | LineEdge>(items: T[], before: T[]) => {
    const known = new Map(before.map((item) => [item.id, item]));
    return items.flatMap((item) =>
      known.get(item.id) === item || item.className!.endsWith("chosen") || budget-- > 0
        ? item
        : (known.get(item.id) ?? []),
    );
  };
  const nodes = step(wanted.nodes, old.nodes);
  const present = new Set(nodes.map((node) => node.id));
  const drawable = wanted.edges.filter((edge) => present.has(edge.source) && present.has(edge.target));
  const spent = budget < 0;
  budget = PER_FRAME;
  const edges = step(drawable, old.edges);
  return spent || budget < 0 ? { key: wanted.key, nodes, edges } : wanted;
}

const NOTHING: Elements = { key: "", nodes: [], edges: [] };

export function useElements(drawing: Drawing | undefined, chosen: string, spotlight: Spotlight | undefined) {
  const wanted = useMemo((): Elements => {
    if (!drawing) return NOTHING;
    const nodes = drawing.cards.map((card) => {
      const variant = [
        roleOf(card.id === chosen, spotlight?.cards.has(card.id)),
        spotlight?.cards.get(card.id) ?? "",
      ] as const;
      return remembered(card, [...variant], () => nodeOf(card, ...variant));
    });
    const edges = drawing.lines.map((line) => {
      const variant = [roleOf(line.id === chosen, spotlight?.lines.has(line.id))] as const;
      return remembered(line, [...variant], () => edgeOf(line, ...variant));
    });
    return { key: drawing.key, nodes, edges };
  }, [drawing, chosen, spotlight]);

  const [shown, setShown] = useState(NOTHING);
  const small = wanted.nodes.length + wanted.edges.length <= SMALL;
  if (small && shown !== wanted) setShown(wanted);
  useEffect(() => {
    if (shown === wanted) return;
    let timer: ReturnType<typeof setTimeout>;
    const frame = requestAnimationFrame(() => (timer = setTimeout(() => setShown(advance(shown, wanted)))));
    return () => {
      cancelAnimationFrame(frame);
      clearTimeout(timer);
    };
  }, [shown, wanted]);
  return { nodes: shown.nodes, edges: shown.edges, complete: drawing !== undefined && shown === wanted };
}
