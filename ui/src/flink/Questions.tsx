import type { Params } from "../api/client";
import { useApi } from "../api/queries";
import type { FlinkOperator, HotKeys, OperatorGraph, SlowOperators } from "../api/types";
import { count, percent } from "../model/format";
import { duration } from "../model/operators";
import { useView } from "../shell/navigation";
import { Link, Tabs } from "../widgets/Link";
import { Answered } from "../widgets/states";
import { type Column, Table } from "../widgets/Table";
import { figure, plain } from "./columns";
import { Events, MessageSearch, OPTIONS } from "./searches";

const TABS = {
  "": "Records",
  message: "Kafka message",
  state: "State of a key",
  slow: "Slow operators",
  hot: "Hot keys",
};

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
      ) : view.tab === "message" ? (
        <MessageSearch />
      ) : view.tab === "hot" ? (
        <Hot params={narrowed} />
      ) : (
        <Events params={narrowed} operator={operator} />
      )}
    </section>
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
