/** The map of owners, as a scene. */

import type { Edge, Graph } from "../api/types";
import { count, plural } from "./format";
import type { Scene, Spotlight } from "./scene";
import { strongest } from "./words";

/** What passes along an edge, such as "3 topics and 1 dataset". */
export function sharedOn({ topics = [] }: Edge): string {
  return ["topic", "dataset"]
    .map((type) => [type, topics.filter((one) => one.type === type).length] as const)
    .flatMap(([type, size]) => (size ? plural(size, type) : []))
    .join(" and ");
}

export const teamScene = ({ nodes, edges }: Graph): Scene => ({
  cards: nodes.map(({ id, name, owner, members = 0 }) => ({
    id,
    kind: "owner",
    title: name,
    subtitle: plural(members, "node"),
    roomFor: "0,000 nodes",
    state: owner === null ? "idle" : "plain",
  })),
  columnGap: 150,
  lines: edges.map((edge) => ({
    id: edge.id,
    source: edge.source,
    target: edge.target,
    evidence: strongest(edge.evidence),
    width: 1.5,
    faded: edge.state !== "active",
    label: count(edge.topics?.length ?? 0),
  })),
});

/** Only direct neighbours, as what one team takes from a second need not reach a third. */
export function teamSpotlight({ edges }: Graph, chosen: string): Spotlight | undefined {
  const touching = edges.filter(({ id, source, target }) => [id, source, target].includes(chosen));
  if (!touching.length) return undefined;
  return {
    cards: new Map(touching.flatMap(({ source, target }) => [source, target]).map((id) => [id, ""])),
    lines: new Set(touching.map(({ id }) => id)),
  };
}
