import type { TraceEvent } from "../api/types";
import { following, kindOf, positionOf } from "../model/operators";
import { useView } from "../shell/navigation";
import { Link } from "../widgets/Link";
import type { Column } from "../widgets/Table";
import { Json } from "./Json";

export const plain = <T,>(key: string, heading: string, value: (row: T) => string | null): Column<T> => ({
  key,
  heading,
  value,
  show: value,
});

export const figure = <T,>(
  key: string,
  heading: string,
  value: (row: T) => number,
  show: (value: number) => string,
): Column<T> => ({
  key,
  heading,
  value,
  numeric: true,
  show: (row) => show(value(row)),
});

const TIME: Column<TraceEvent> = {
  key: "time",
  heading: "Time (UTC)",
  value: (event) => Date.parse(event.time),
  show: (event) => <span title={event.time}>{new Date(event.time).toISOString().slice(11, 23)}</span>,
};
const OPERATOR = plain<TraceEvent>("operator", "Operator", (event) => event.operator_name);
const KIND = plain<TraceEvent>(
  "kind",
  "Kind",
  (event) => kindOf(event) + (event.replay ? " (replay)" : event.superseded ? " (superseded)" : ""),
);
const VALUE: Column<TraceEvent> = {
  key: "value",
  heading: "Value",
  value: (event) => event.value,
  show: (event) => <ValueLink event={event} />,
};
export const RECORD_COLUMNS = [TIME, OPERATOR, KIND, plain<TraceEvent>("key", "Key", (event) => event.key), VALUE];
export const STATE_COLUMNS = [TIME, OPERATOR, KIND, { ...VALUE, heading: "Value after" }];

function ValueLink({ event }: { event: TraceEvent }) {
  return (
    <Link className="mono value" to={following(event)} aria-current={useView().record === event.id || undefined}>
      <Json value={event.value} />
    </Link>
  );
}

export const MESSAGE_COLUMNS = [
  plain<TraceEvent>("job", "Job", (event) => event.job),
  OPERATOR,
  KIND,
  plain<TraceEvent>("message", "Message", positionOf),
  VALUE,
];
