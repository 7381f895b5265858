/** Narrows the list in a panel. */
export function NameFilter({ words, onChange }: { words: string; onChange: (words: string) => void }) {
  return (
    <input
      aria-label="Filter by name"
      placeholder="Filter by name"
      value={words}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
