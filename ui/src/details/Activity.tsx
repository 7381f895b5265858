import type { Period } from "../api/types";
import { moment, plural, span } from "../model/format";
import { activeShares } from "../model/timeline";
import { Section } from "../widgets/parts";

const BARS = 60;
const SHORTEST_MS = 3600_000;

/** When it was in use. It tells nothing of volume, which the audit log cannot know. */
export function Activity({ periods, until }: { periods: Period[]; until: string }) {
  if (!periods.length) return null;
  const end = Date.parse(until);
  const start = Math.min(end - SHORTEST_MS, ...periods.map((period) => Date.parse(period.from)));
  const step = (end - start) / BARS;
  return (
    <Section title="Activity">
      <div
        className="activity"
        role="img"
        aria-label={`In use for ${plural(periods.length, "stretch", "stretches")} in ${span(end - start)}`}
      >
        {activeShares(periods, start, end, BARS).map((share, index) => (
          <i
            key={index}
            className={share ? "on" : undefined}
            style={{ height: share ? `${35 + 65 * share}%` : undefined }}
            title={`${share ? "In use" : "Not seen"} from ${moment(start + index * step)}`}
          />
        ))}
      </div>
      <div className="spread">
        <small>{span(end - start)} before</small>
        <small>{moment(end)}</small>
      </div>
    </Section>
  );
}
