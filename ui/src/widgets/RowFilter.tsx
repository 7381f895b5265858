import { go, useView } from "../shell/navigation";

/** All the letters of one search are one step for Back. */
export function RowFilter() {
  const { find } = useView();
  return (
    <input
      aria-label="Filter rows"
      placeholder="Filter rows"
      maxLength={250}
      value={find}
      onChange={({ target }) => go({ find: target.value }, { gesture: target.value ? "typing" : undefined })}
    />
  );
}
