import type { Retirement } from "../api/types";
import { sentence } from "../model/format";
import { CopyButton } from "../widgets/CopyButton";
import { Note, Prose, Section } from "../widgets/parts";

export function Plan({ retirement: { plan, gate } }: { retirement: Retirement }) {
  return (
    <Section tile title="Plan" aside={<small>This page runs nothing</small>}>
      {gate.verdict === "used" && <Note>Its users will fail once they are denied. Move them first.</Note>}
      <ol className="plan">
        {plan.map(({ name, text, commands }) => (
          <li key={name}>
            <div className="spread">
              <b>{sentence(name.replace("-", " "))}</b>
              {commands.length > 0 && <CopyButton label={`Copy the commands to ${name}`} text={commands.join("\n")} />}
            </div>
            <p className="muted">
              <Prose>{text}</Prose>
            </p>
            {commands.length > 0 && <Commands commands={commands} />}
          </li>
        ))}
      </ol>
      <small>
        For a POSIX shell, with <code>BOOTSTRAP</code> set to the cluster's address.
      </small>
    </Section>
  );
}

/** Lines wrap between words only, as a browser would break a flag at its dashes. */
function Commands({ commands }: { commands: string[] }) {
  return (
    <div className="code">
      {commands.map((command) => (
        <div key={command}>
          {command.split(/( )/).map((word, index) => (word === " " ? word : <span key={index}>{word}</span>))}
        </div>
      ))}
    </div>
  );
}
