import { ArrowDown, ArrowUp, ChevronsUpDown } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { count } from "../model/format";
import { sortedBy } from "../model/sort";
import { go, useView } from "../shell/navigation";

export interface Column<T> {
  key: string;
  heading: string;
  value: (row: T) => unknown;
  show: (row: T) => ReactNode;
  numeric?: boolean;
}

const PAGE = 100;

interface Props<T> {
  label: string;
  rows: T[];
  columns: Column<T>[];
  /** Checkboxes for a first column. */
  ticks?: { all: ReactNode; one: (row: T) => ReactNode };
}

/** Its order is in the URL: a column's key, after a minus sign if it descends. */
export function Table<T>({ label, rows, columns, ticks }: Props<T>) {
  const { sort } = useView();
  const [shown, setShown] = useState(PAGE);
  const descending = sort.startsWith("-");
  const by = columns.find((column) => column.key === sort.replace(/^-/, ""));
  const sorted = useMemo(() => (by ? sortedBy(rows, by.value, descending) : rows), [rows, by, descending]);
  return (
    <div className="table" role="group" aria-label={label} tabIndex={0}>
      <table>
        <caption className="hidden">{label}</caption>
        <thead>
          <tr>
            {ticks && (
              <th scope="col" className="ticks-cell">
                <span className="hidden">Chosen</span>
                <label>{ticks.all}</label>
              </th>
            )}
            {columns.map((column) => {
              const Arrow = column !== by ? ChevronsUpDown : descending ? ArrowDown : ArrowUp;
              const order = descending ? "descending" : "ascending";
              return (
                <th
                  key={column.key}
                  scope="col"
                  aria-sort={column === by ? order : undefined}
                  data-numeric={column.numeric}
                >
                  <button onClick={() => go({ sort: column === by && !descending ? `-${column.key}` : column.key })}>
                    {column.heading}
                    <Arrow size={13} aria-hidden />
                  </button>
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {sorted.slice(0, shown).map((row, index) => (
            <tr key={index}>
              {ticks && (
                <td className="ticks-cell">
                  <label>{ticks.one(row)}</label>
                </td>
              )}
              {columns.map((column) => (
                <td key={column.key} data-numeric={column.numeric}>
                  {column.show(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <p className="table-more inline">
          Showing {count(shown)} of {count(rows.length)}.
          <button className="button" onClick={() => setShown(shown + 2 * PAGE)}>
            Show more
          </button>
        </p>
      )}
    </div>
  );
}
