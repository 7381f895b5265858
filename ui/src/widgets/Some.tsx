import { type ReactNode, useState } from "react";
import { count } from "../model/format";

interface Props<T> {
  items: T[];
  first?: number;
  className?: string;
  children: (item: T, index: number) => ReactNode;
}

const STEP = 200;

/** A list that starts short, and says how much more there is. */
export function Some<T>({ items, first = 8, className = "rows", children }: Props<T>) {
  const [shown, setShown] = useState(first);
  const rest = items.length - shown;
  return (
    <>
      <ul className={className}>
        {items.slice(0, shown).map((item, index) => (
          <li key={index}>{children(item, index)}</li>
        ))}
      </ul>
      {rest > 0 && (
        <button className="text-button" onClick={() => setShown(shown + STEP)}>
          {rest > STEP ? `Show ${STEP} more of ${count(rest)}` : `Show ${rest} more`}
        </button>
      )}
    </>
  );
}
