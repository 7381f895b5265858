import type { ReactNode } from "react";
import type { Gate } from "../api/types";
import { verdictOf } from "../model/gate";
import { Note } from "../widgets/parts";

const TONES = { unused: "good", used: "info", unknown: "warn" } as const;

export function Verdict({ gate, children }: { gate: Gate; children?: ReactNode }) {
  const { title, text } = verdictOf(gate);
  return (
    <Note tone={TONES[gate.verdict]}>
      <b>{title}</b> {text} {children}
    </Note>
  );
}
