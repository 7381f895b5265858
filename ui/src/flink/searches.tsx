import type { Params } from "../api/client";
import { useApi } from "../api/queries";
import type { FlinkOperator, TraceEvent, TraceEvents } from "../api/types";
import { count } from "../model/format";
import { go, useView } from "../shell/navigation";
import { Link } from "../widgets/Link";
import { Answered } from "../widgets/states";
import { type Column, Table } from "../widgets/Table";
import { MESSAGE_COLUMNS, RECORD_COLUMNS, STATE_COLUMNS } from "./columns";

const KINDS = { "": "Any kind", source: "Sources", record: "Records", sink: "Outputs", drop: "Dropped" };
export const OPTIONS = { right: "records", everyMs: 10_000 } as const;
const LIMIT = 200;

export function Events({ params, operator }: { params: Params; operator: FlinkOperator | undefined }) {
  const view = useView();
  const state = view.tab === "state";
  const utc = (time: string) => time && `${time}${time.length === 16 ? ":00" : ""}Z`;
  const sought = state ? {} : { value: view.value, kind: view.kind, from: utc(view.after), to: utc(view.before) };
  const enabled = !state || !!view.key;
  const query = useApi<TraceEvents>(
    state ? "flink/state" : "flink/records",
    { ...params, ...sought, key: view.key, limit: LIMIT },
    { ...OPTIONS, enabled },
  );
  const fields = ["value", "key", "kind", "after", "before"] as const;
  return (
    <>
      <form
        className="drawer-form"
        key={fields.map((name) => view[name]).join()}
        action={(form) => go(Object.fromEntries(form))}
      >
        {!state && (
          <input
            name="value"
            className="grow"
            aria-label="Value holds"
            placeholder="Value holds…"
            defaultValue={view.value}
          />
        )}
        <input name="key" aria-label="Key" placeholder="Key" size={9} defaultValue={view.key} />
        {!state && (
          <>
            <select
              name="kind"
              aria-label="Kind"
              defaultValue={view.kind}
              onChange={({ target }) => target.form?.requestSubmit()}
            >
              {Object.entries(KINDS).map(([kind, label]) => (
                <option key={kind} value={kind}>
                  {label}
                </option>
              ))}
            </select>
            <details className="times" open={!!(view.after || view.before)}>
              <summary className="button">Time</summary>
            </details>
            <input
              name="after"
              type="datetime-local"
              step={1}
              aria-label="From, in UTC"
              title="From, in UTC"
              defaultValue={view.after}
            />
            <input
              name="before"
              type="datetime-local"
              step={1}
              aria-label="To, in UTC"
              title="To, in UTC"
              defaultValue={view.before}
            />
          </>
        )}
        <button className="button primary">Find</button>
        {operator && (
          <Link className="chip" to={{ operator: "" }} title="Search every operator">
            At <b>{operator.name}</b> ×
          </Link>
        )}
      </form>
      {enabled ? (
        <Answered query={query} right="records">
          {(found) => (
            <Found
              {...found}
              label={state ? "State of a key" : "Records"}
              columns={state ? STATE_COLUMNS : RECORD_COLUMNS}
              none="Nothing matches."
            />
          )}
        </Answered>
      ) : (
        <p className="drawer-note">Enter a key to see each version of its state, oldest first.</p>
      )}
    </>
  );
}

/** Finds what became of a Kafka message, or what made it: in the open job, or else in all. */
export function MessageSearch() {
  const { job, run, topic, partition, offset } = useView();
  const params = { job, run, topic, partition, offset, limit: LIMIT };
  // An empty `job` stands for every job, but must be given.
  const query = useApi<TraceEvents>(job ? "flink/records" : "flink/records?job=", params, {
    ...OPTIONS,
    enabled: !!topic,
  });
  const whole = { inputMode: "numeric", pattern: "[0-9]*", title: "A whole number" } as const;
  return (
    <>
      <form
        className="drawer-form"
        key={[topic, partition, offset].join()}
        action={(form) => go({ ...Object.fromEntries(form), tab: "message" })}
      >
        <input name="topic" className="grow" aria-label="Topic" placeholder="Topic" required defaultValue={topic} />
        <input
          name="partition"
          aria-label="Partition"
          placeholder="Partition"
          size={7}
          defaultValue={partition}
          {...whole}
        />
        <input name="offset" aria-label="Offset" placeholder="Offset" size={12} defaultValue={offset} {...whole} />
        <button className="button primary">Find</button>
      </form>
      {topic ? (
        <Answered query={query} right="records">
          {(found) => (
            <Found
              {...found}
              label="Records of this message"
              columns={MESSAGE_COLUMNS.slice(job ? 1 : 0)}
              none="No traced record is known to be there. Its key may not be sampled, or its tracer may not record offsets."
            />
          )}
        </Answered>
      ) : (
        <p className="drawer-note">
          Enter where a message is, to follow it through {job ? "this job" : "any traced job"}.
        </p>
      )}
    </>
  );
}

function Found({
  events,
  more,
  label,
  columns,
  none,
}: TraceEvents & { label: string; columns: Column<TraceEvent>[]; none: string }) {
  return (
    <>
      {events.length ? <Table label={label} rows={events} columns={columns} /> : <p className="drawer-note">{none}</p>}
      {more && (
        <small className="drawer-note">
          Only {count(events.length)} are listed. Narrow the search to reach the others.
        </small>
      )}
    </>
  );
}
