import type { Params } from "../api/client";
import { useApi } from "../api/queries";
import type { FlinkOperator, HotKeys, OperatorGraph, SlowOperators, TraceEvent, TraceEvents } from "../api/types";
import { count, percent } from "../model/format";
import { duration, kindOf } from "../model/operators";
import type { View } from "../model/view";
import { go, useView } from "../shell/navigation";
import { Link, Tabs } from "../widgets/Link";
import { Answered } from "../widgets/states";
import { type Column, Table } from "../widgets/Table";
import { Json } from "./Json";

const TABS = { "": "Records", state: "State of a key", slow: "Slow operators", hot: "Hot keys" };
const KINDS = { "": "Any kind", source: "Sources", record: "Records", sink: "Outputs", drop: "Dropped" };
const OPTIONS = { right: "records", everyMs: 10_000 } as const;
const LIMIT = 200;

/** An output is followed back to its causes, and an input on to its results. */
export const following = (event: TraceEvent): Partial<View> => ({
  record: event.id,
  run: event.run,
  direction: event.kind === "source" ? "down" : "",
});

export function Questions({ graph, operator }: { graph: OperatorGraph; operator: FlinkOperator | undefined }) {
  const view = useView();
  if (!graph.job.runs.length) {
    return (
      <p className="banner info untraced">
        This job's records are not traced. To follow them, add <code>env = trace(env, …)</code> to a PyFlink job, or the
        agent to a Java or SQL job.
      </p>
    );
  }
  const run = { job: view.job, run: view.run };
  const narrowed = { ...run, operator: graph.view === "trace" ? operator?.id : operator?.name };
  return (
    <section className="drawer" aria-label="Traced records">
      <Tabs
        label="Questions"
        className="tabs wide"
        tabs={Object.entries(TABS).map(([tab, name]) => ({ name, to: { tab, sort: "" }, current: view.tab === tab }))}
      />
      {view.tab === "slow" ? (
        <Slow params={run} />
      ) : view.tab === "hot" ? (
        <Hot params={narrowed} />
      ) : (
        <Events params={narrowed} operator={operator} />
      )}
    </section>
  );
}

const plain = <T,>(key: string, heading: string, value: (row: T) => string | null): Column<T> => ({
  key,
  heading,
  value,
  show: value,
});

const figure = <T,>(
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
const RECORD_COLUMNS = [TIME, OPERATOR, KIND, plain<TraceEvent>("key", "Key", (event) => event.key), VALUE];
const STATE_COLUMNS = [TIME, OPERATOR, KIND, { ...VALUE, heading: "Value after" }];

function ValueLink({ event }: { event: TraceEvent }) {
  return (
    <Link className="mono value" to={following(event)} aria-current={useView().record === event.id || undefined}>
      <Json value={event.value} />
    </Link>
  );
}

function Events({ params, operator }: { params: Params; operator: FlinkOperator | undefined }) {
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
          {({ events, more }) => (
            <>
              {events.length ? (
                <Table
                  label={TABS[state ? "state" : ""]}
                  rows={events}
                  columns={state ? STATE_COLUMNS : RECORD_COLUMNS}
                />
              ) : (
                <p className="drawer-note">Nothing matches.</p>
              )}
              {more && (
                <small className="drawer-note">
                  Only {count(events.length)} are listed. Narrow the search to reach the others.
                </small>
              )}
            </>
          )}
        </Answered>
      ) : (
        <p className="drawer-note">Enter a key to see each version of its state, oldest first.</p>
      )}
    </>
  );
}

const SLOW_COLUMNS: Column<SlowOperators["operators"][number]>[] = [
  plain("name", "Operator", (row) => row.name),
  figure("calls", "Calls", (row) => row.calls, count),
  figure("total", "Time in user code", (row) => row.total_nanos, duration),
  figure("mean", "Mean", (row) => row.mean_nanos, duration),
  {
    key: "slowest",
    heading: "Slowest call",
    numeric: true,
    value: (row) => row.max_nanos,
    show: (row) =>
      row.slowest ? (
        <Link to={{ record: row.slowest, direction: "" }}>{duration(row.max_nanos)}</Link>
      ) : (
        duration(row.max_nanos)
      ),
  },
];

function Slow({ params }: { params: Params }) {
  const query = useApi<SlowOperators>("flink/slow-operators", params, OPTIONS);
  return (
    <Answered query={query}>
      {({ operators }) => <Table label={TABS.slow} rows={operators} columns={SLOW_COLUMNS} />}
    </Answered>
  );
}

const HOT_COLUMNS: Column<HotKeys["keys"][number]>[] = [
  {
    key: "key",
    heading: "Key",
    value: (row) => row.key,
    show: (row) => <Link to={{ tab: "", key: row.key, sort: "" }}>{row.key}</Link>,
  },
  plain("name", "Operator", (row) => row.name),
  figure("calls", "Calls", (row) => row.calls, count),
  figure("share", "Share of its calls", (row) => row.share, percent),
  figure("total", "Time in user code", (row) => row.total_nanos, duration),
];

function Hot({ params }: { params: Params }) {
  const query = useApi<HotKeys>("flink/hot-keys", { ...params, limit: 50 }, OPTIONS);
  return (
    <Answered query={query} right="records">
      {({ keys }) => <Table label={TABS.hot} rows={keys} columns={HOT_COLUMNS} />}
    </Answered>
  );
}
