import { Clock, Info } from "lucide-react";
import { useStatus } from "../api/queries";
import type { Answer } from "../api/types";
import { plural, span } from "../model/format";
import { Prose } from "../widgets/parts";

/** What an answer cannot know. A silent or failing source comes first, as it makes everything else doubtful. */
export function Warnings({ answer }: { answer: Answer }) {
  const stale = useStatus().data?.sources.filter((source) => source.state !== "ok") ?? [];
  const first = stale[0];
  const toldAlready = stale.length === 1 && first?.kind === "audit" ? "feed-silent" : undefined;
  const warnings = answer.warnings.filter(({ code }) => code !== toldAlready);
  return (
    <>
      {first && (
        <div className="banner warn" role="status">
          <Clock size={15} aria-hidden />
          <strong>Stale feed.</strong>
          <span>
            {first.name} {first.error ? "is failing" : `has been silent for ${span(first.age_seconds * 1000)}`}
            {stale.length > 1 && `, and ${plural(stale.length - 1, "more source is", "more sources are")} stale`}. The
            graph may be out of date. Run <code>kafka-lineage doctor</code> to find the cause.
          </span>
        </div>
      )}
      {warnings.length > 0 && (
        <details className="banner info">
          <summary>
            <Info size={15} aria-hidden />
            <strong>{plural(warnings.length, "warning")}</strong>
            <span className="first-warning">
              <Prose>{warnings[0]!.message}</Prose>
            </span>
          </summary>
          <ul tabIndex={0} aria-label="Warnings">
            {warnings.map(({ code, message }, index) => (
              <li key={index}>
                <Prose>{message}</Prose> <code>{code}</code>
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}
