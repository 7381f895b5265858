/** Lays out one connected part in columns, from left to right. */

import { graphlib, layout as dagre } from "@dagrejs/dagre";
import { hash } from "../model/fold";
import { groupBy } from "../model/groupBy";
import { sortedBy } from "../model/sort";
import { type Box, type Layout, middleOf, type Point, ROW_GAP, type Shape } from "./geometry";

/** Dagre's time grows fast with the columns that edges span; past this many it would take seconds. */
const DAGRE_SPANS = 700;
const RETRY_SPANS = 200;
const TALLEST_COLUMN = 60;

export function layOutPart(part: Shape): Layout {
  const ranks = ranksOf(part);
  const spans = part.edges.reduce((sum, edge) => sum + Math.abs(ranks.get(edge.target)! - ranks.get(edge.source)!), 0);
  const layout = spans > 0 && spans <= DAGRE_SPANS ? leastTangled(part, ranks, spans) : quick(part, ranks);
  return { ...layout, boxes: new Map([...layout.boxes].sort(([, a], [, b]) => a.x - b.x || a.y - b.y)) };
}

/** Each node's column. A cycle is cut where a walk from the sources closes it, so a retry topic follows its writer. */
function ranksOf({ nodes, edges }: Shape): Map<string, number> {
  const outputs = groupBy(edges, (edge) => edge.source);
  const fed = new Set(edges.map((edge) => edge.target));
  const visited = new Set<string>();
  const finished: string[] = [];
  for (const { id } of [...nodes.filter((node) => !fed.has(node.id)), ...nodes]) {
    if (visited.has(id)) continue;
    visited.add(id);
    const stack = [{ id, next: 0 }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const target = outputs.get(top.id)?.[top.next++]?.target;
      if (target === undefined) finished.push(stack.pop()!.id);
      else if (!visited.has(target)) {
        visited.add(target);
        stack.push({ id: target, next: 0 });
      }
    }
  }
  const order = new Map(finished.reverse().map((id, index) => [id, index]));
  const ranks = new Map(finished.map((id) => [id, 0]));
  for (const id of finished) {
    for (const { target } of outputs.get(id) ?? []) {
      if (order.get(target)! > order.get(id)!) ranks.set(target, Math.max(ranks.get(target)!, ranks.get(id)! + 1));
    }
  }
  for (const id of finished.filter((one) => !fed.has(one) && outputs.has(one))) {
    ranks.set(id, Math.min(...outputs.get(id)!.map((edge) => ranks.get(edge.target)!)) - 1);
  }
  return ranks;
}

/** Dagre's result depends on the order of its input, so a small part that has crossings gets a few more tries. */
function leastTangled(part: Shape, ranks: Map<string, number>, spans: number): Layout {
  let best = { layout: careful(part, ranks), crossings: 0 };
  best.crossings = crossingsIn(best.layout, part);
  for (let attempt = 1; best.crossings > 0 && attempt < Math.min(8, RETRY_SPANS / spans); attempt++) {
    const shuffled = <T extends { id: string }>(items: T[]) => sortedBy(items, (item) => hash(`${attempt} ${item.id}`));
    const layout = careful({ ...part, nodes: shuffled(part.nodes), edges: shuffled(part.edges) }, ranks);
    const crossings = crossingsIn(layout, part);
    if (crossings < best.crossings) best = { layout, crossings };
  }
  return best.layout;
}

function crossingsIn({ boxes, bends }: Layout, { edges }: Shape): number {
  const steps = edges.flatMap(({ id, source, target }) => {
    const [left, right] = [boxes.get(source)!, boxes.get(target)!].sort((a, b) => a.x - b.x) as [Box, Box];
    const points = [{ x: left.x + left.width, y: middleOf(left).y }, ...(bends.get(id) ?? []), middleOf(right)];
    return points.slice(1).map((to, index) => ({ x: Math.round(points[index]!.x), from: points[index]!.y, to: to.y }));
  });
  const pairs = [...groupBy(steps, (step) => step.x).values()].flatMap((gap) =>
    gap.map((a) => gap.filter((b) => a.from < b.from && a.to > b.to).length),
  );
  return pairs.reduce((sum, crossed) => sum + crossed, 0);
}

function careful(part: Shape, ranks: Map<string, number>): Layout {
  const tallest = Math.max(...[...groupBy(ranks.values(), (rank) => rank).values()].map((column) => column.length));
  // Edges that fan out to a tall column need width, or they merge into one bar.
  const fanRoom = Math.min(140, 4 * Math.max(0, tallest - 12));
  const graph = new graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: ROW_GAP, edgesep: 14, ranksep: part.columnGap + fanRoom });
  // Dagre keeps names as keys of plain objects, which ids from outside must not become.
  const names = new Map(part.nodes.map((node, index) => [node.id, `n${index}`]));
  for (const { id, width, height } of part.nodes) graph.setNode(names.get(id)!, { width, height });
  const edges = part.edges.filter((edge) => edge.source !== edge.target);
  const ends = ({ source, target }: Shape["edges"][number]): [string, string] =>
    ranks.get(source)! < ranks.get(target)!
      ? [names.get(source)!, names.get(target)!]
      : [names.get(target)!, names.get(source)!];
  // Dagre stacks siblings from the bottom up.
  for (const edge of edges.toReversed()) graph.setEdge(...ends(edge), {});
  dagre(graph);

  // Cards in one column take the width of the widest.
  const placed = part.nodes.map(({ id }) => ({ id, ...(graph.node(names.get(id)!) as Box) }));
  const widths = new Map<number, number>();
  for (const { x, width } of placed) widths.set(Math.round(x), Math.max(width, widths.get(Math.round(x)) ?? 0));
  const boxes = placed.map(({ id, x, y, height }): [string, Box] => {
    const width = widths.get(Math.round(x))!;
    return [id, { x: x - width / 2, y: y - height / 2, width, height }];
  });
  const bends = edges.map((edge): [string, Point[]] => {
    const points: Point[] = graph.edge(...ends(edge)).points.slice(1, -1);
    const passes = ({ x, y }: Point) => {
      const width = widths.get(Math.round(x));
      return width ? [-1, 1].map((side) => ({ x: x + (side * width) / 2, y })) : [];
    };
    return [edge.id, points.flatMap(passes)];
  });
  return { boxes: new Map(boxes), bends: new Map(bends) };
}

/** Orders each column by where its nodes' inputs are, and wraps a tall one. Edges may pass behind cards. */
function quick(part: Shape, ranks: Map<string, number>): Layout {
  const boxes = new Map<string, Box>();
  const inputs = groupBy(part.edges, (edge) => edge.target);
  const level = (id: string) => {
    const known = (inputs.get(id) ?? []).flatMap((edge) => boxes.get(edge.source) ?? []);
    return known.reduce((sum, box) => sum + box.y, 0) / (known.length || 1);
  };
  let x = 0;
  for (const [, rank] of [...groupBy(part.nodes, (node) => ranks.get(node.id)!)].sort(([a], [b]) => a - b)) {
    const sorted = rank.map((node) => ({ ...node, level: level(node.id) })).sort((a, b) => a.level - b.level);
    const rows = Math.ceil(sorted.length / Math.ceil(sorted.length / TALLEST_COLUMN));
    for (let start = 0; start < sorted.length; start += rows) {
      const column = sorted.slice(start, start + rows);
      const width = Math.max(...column.map((node) => node.width));
      let y = -column.reduce((sum, node) => sum + node.height + ROW_GAP, 0) / 2;
      for (const { id, height } of column) {
        boxes.set(id, { x, y, width, height });
        y += height + ROW_GAP;
      }
      x += width + part.columnGap * (rank.length > 1 ? 2 : 1);
    }
  }
  return { boxes, bends: new Map() };
}
