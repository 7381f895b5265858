import type { Evidence, NodeType } from "../api/types";
import { DASHES } from "../canvas/elements";
import { evidenceIn } from "../model/legend";
import { type Scene, widthFor } from "../model/scene";
import { EVIDENCE, TYPES } from "../model/words";
import { Icon } from "../widgets/Icon";
import { Menu } from "../widgets/Menu";
import { Section } from "../widgets/parts";

function Sample({ evidence = "seen", width = 1.5, faded }: { evidence?: Evidence; width?: number; faded?: boolean }) {
  return (
    <svg className={`sample ${evidence} ${faded ? "faded" : ""}`} width={24} height={10} aria-hidden>
      <path d="M0 5H24" strokeWidth={width} strokeDasharray={DASHES[evidence]} />
    </svg>
  );
}

const KINDS = Object.keys(EVIDENCE) as Evidence[];

/** The button is a short legend of the edges in sight, and opens the whole one. */
export function Legend({ scene }: { scene: Scene }) {
  const short = evidenceIn(scene).map((kind) => (
    <span className="legend-key" key={kind}>
      <Sample evidence={kind} /> {EVIDENCE[kind].label}
    </span>
  ));
  return (
    <Menu label="Legend" side="above" button={<>Legend{short}</>}>
      <div className="legend">
        <Section title="Edges point the way data moves">
          <ul>
            {KINDS.map((kind) => (
              <li key={kind}>
                <Sample evidence={kind} />
                <span>
                  <b>{EVIDENCE[kind].label}.</b> {EVIDENCE[kind].meaning}
                </span>
              </li>
            ))}
            <li>
              <Sample faded /> Faded: not seen lately.
            </li>
            <li>
              <Sample width={widthFor(1000)} /> Wider: more messages a second, by offsets.
            </li>
            <li>
              <span className="sign">←</span> Runs backward, and closes a cycle.
            </li>
            <li>
              <span className="nowrap">4 of 20</span> Only so many in the stack have this edge.
            </li>
          </ul>
        </Section>
        <Section title="Nodes">
          <ul className="two">
            {(Object.keys(TYPES) as NodeType[])
              .filter((type) => type !== "owner")
              .map((type) => (
                <li key={type}>
                  <Icon kind={type} small /> {TYPES[type].label}
                </li>
              ))}
          </ul>
          <p>
            <i className="dot active" /> marks an active node. A dashed card is idle or paused, and still a dependant.{" "}
            <b>+3</b> adds neighbours that are outside this view.
          </p>
        </Section>
        <Section title="Keys">
          <p>
            <kbd>/</kbd> searches. Arrows move between cards. <kbd>Enter</kbd> chooses one, and <kbd>Tab</kbd> then goes
            to its details. <kbd>Esc</kbd> closes them.
          </p>
        </Section>
      </div>
    </Menu>
  );
}
