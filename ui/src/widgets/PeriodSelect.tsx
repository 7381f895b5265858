import { go, useView } from "../shell/navigation";

const PERIODS = {
  "": "Default period",
  "10m": "10 minutes",
  "1h": "1 hour",
  "24h": "24 hours",
  "7d": "7 days",
  "35d": "35 days",
  "90d": "90 days",
};

export function PeriodSelect() {
  const { since } = useView();
  return (
    <select aria-label="Period" value={since} onChange={({ target }) => go({ since: target.value })}>
      {Object.entries({ [since]: since, ...PERIODS }).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
