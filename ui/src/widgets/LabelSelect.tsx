import { useOverview } from "../api/queries";
import { sentence } from "../model/format";
import { sortedBy } from "../model/sort";
import { HOME, selecting } from "../model/view";
import { go, useView } from "../shell/navigation";

/** Narrows a view to one owner or one tag. */
export function LabelSelect({ name }: { name: "owner" | "tag" }) {
  const chosen = useView()[name];
  const { data, error } = useOverview(HOME);
  const known = data?.[`${name}s`].map((tally) => tally.name) ?? [];
  // A link may give several.
  const value = chosen.join(", ");
  return (
    <select
      aria-label={sentence(name)}
      value={value}
      onChange={({ target }) => go({ ...selecting(""), after: "", [name]: target.value ? [target.value] : [] })}
    >
      <option value="">Every {name}</option>
      {sortedBy([...new Set([value, ...known])].filter(Boolean), (one) => one).map((one) => (
        <option key={one} value={one}>
          {one}
        </option>
      ))}
      {error && <option disabled>The others could not be listed. {error.message}</option>}
    </select>
  );
}
