import { CircleCheck, CircleX } from "lucide-react";
import type { Gate } from "../api/types";
import { PROOFS } from "../model/gate";
import { Note, Prose, Section } from "../widgets/parts";

export function Proofs({ gate: { verdict, checks, blockers } }: { gate: Gate }) {
  const told = new Set(checks.flatMap(({ codes }) => codes));
  return (
    <Section tile title="Checks" aside={<small>All four must hold</small>}>
      <ul className="rows proofs">
        {checks.map(({ name, holds, detail }) => {
          const Glyph = holds ? CircleCheck : CircleX;
          return (
            <li key={name} className={holds ? "good" : "bad"}>
              <Glyph size={16} aria-hidden />
              <div>
                <b>
                  {PROOFS[name]}{" "}
                  <span className="answer">
                    {holds ? "Yes" : name === "quiet" && verdict === "used" ? "No" : "Not proven"}
                  </span>
                </b>
                <p className="muted">
                  <Prose>{detail}</Prose>
                </p>
              </div>
            </li>
          );
        })}
      </ul>
      {blockers
        .filter(({ code }) => !told.has(code))
        .map(({ message }) => (
          <Note key={message}>{message}</Note>
        ))}
    </Section>
  );
}
