import type { Evidence, NodeType } from "../api/types";
import { moment } from "./format";
import type { Picture } from "./picture";
import type { LegendEntry, Scene } from "./scene";
import { EVIDENCE, TYPES } from "./words";

export const evidenceIn = ({ lines }: Scene) =>
  (Object.keys(EVIDENCE) as Evidence[]).filter((kind) => lines.some((line) => line.evidence === kind));

/** Explains what this scene holds and nothing else, for someone who has only its image. `lit` says what stands out. */
export function legendOf(scene: Scene, { at, omitted }: Pick<Picture, "at" | "omitted">, lit?: string): LegendEntry[] {
  const { cards, lines } = scene;
  const types = (Object.keys(TYPES) as NodeType[]).filter((type) => cards.some((card) => card.kind === type));
  const entries: (LegendEntry | false)[] = [
    ...evidenceIn(scene).map((evidence) => ({ line: { evidence, faded: false }, text: EVIDENCE[evidence].label })),
    lines.some((line) => line.faded) && { line: { evidence: "seen", faded: true }, text: "Not seen lately" },
    !!lit && { line: { evidence: "seen", faded: false, lit: true }, text: lit },
    ...types.map((kind) => ({ kind, text: TYPES[kind].label })),
    cards.some(({ beyond }) => beyond?.inputs || beyond?.outputs) && {
      sign: "+N",
      text: "Inputs or outputs outside this view",
    },
    lines.some((line) => line.label) && { sign: "N of M", text: "Only so many in the stack have this edge" },
    omitted > 0 && { text: `More nodes, not shown: ${omitted}` },
    { text: `As of ${moment(at)}` },
  ];
  return entries.filter((entry) => entry !== false);
}
