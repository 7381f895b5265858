import { CircleCheck, Download } from "lucide-react";
import { useMemo } from "react";
import { useApi } from "../api/queries";
import type { Report } from "../api/types";
import { count, isTime, moment, plural, sentence, text } from "../model/format";
import { focusing, fresh, type View } from "../model/view";
import { currentView, go, useView } from "../shell/navigation";
import { Warnings } from "../shell/Warnings";
import { downloadCsv } from "../widgets/download";
import { Link, Tabs } from "../widgets/Link";
import { Note, Prose } from "../widgets/parts";
import { Answered, Message } from "../widgets/states";
import { type Column, Table } from "../widgets/Table";

type Name = Report["name"];
type Row = Report["rows"][number];

const REPORTS: Record<Name, { title: string; about: string; include?: string }> = {
  stale: { title: "Stale", about: "Readers and writers that have stopped." },
  unread: { title: "Unread", about: "Topics that are written and never read, or read and never written." },
  denied: { title: "Refused", about: "Access that the broker refused.", include: "denied" },
  grants: { title: "Grants", about: "ACLs that are unused or too broad, and those that are needed." },
  sensitive: { title: "Sensitive data", about: "Where a tag or a column spreads to." },
  unowned: { title: "Unowned", about: "Nodes that have no owner, and the owners next to them." },
};

/** Longer text wraps. */
const SHORT = 28;

function columnsOf({ name, headings, rows }: Report): Column<Row>[] {
  const into = (id: unknown, row: Row): View => {
    const view = currentView();
    const include = [...view.include, ...[REPORTS[name].include ?? []].flat()];
    return focusing({ ...view, include }, { id: String(id), state: text(row.state), internal: !!row.internal });
  };
  return headings.map((key) => ({
    key,
    heading: sentence(key),
    value: (row) => row[key],
    numeric: rows.some((row) => typeof row[key] === "number") || undefined,
    show: (row) => {
      const value = row[key];
      const id = (["topic", "resource"].includes(key) && row.topic_node) || (key === "name" && row.node);
      if (isTime(value)) return <span className="nowrap">{moment(value)}</span>;
      if (key === "command" && value) return <code className="long command">{text(value)}</code>;
      if (key === "path" && Array.isArray(value)) return <span className="long">{value.join(" → ")}</span>;
      const words =
        typeof value === "number" ? count(value) : typeof value === "boolean" ? (value ? "yes" : "no") : text(value);
      const content = id && words ? <Link to={into(id, row)}>{words}</Link> : words;
      return words.length > SHORT ? <span className="long">{content}</span> : <span className="nowrap">{content}</span>;
    },
  }));
}

export function ReportsPage() {
  const view = useView();
  const name = Object.hasOwn(REPORTS, view.report) ? (view.report as Name) : "stale";
  const sought = name === "sensitive" ? { tag: view.tag[0], column: view.column } : {};
  const query = useApi<Report>(`reports/${name}`, { at: view.at, since: view.since, ...sought }, { everyMs: 10_000 });
  const report = query.data;
  const columns = useMemo(() => (report ? columnsOf(report) : []), [report]);
  const rows = useMemo(() => {
    const words = view.find.trim().toLowerCase();
    return (
      report?.rows.filter((row) => report.headings.some((key) => text(row[key]).toLowerCase().includes(words))) ?? []
    );
  }, [report, view.find]);
  const save = () =>
    report && downloadCsv(name, [report.headings, ...rows.map((row) => report.headings.map((key) => row[key]))]);

  return (
    <>
      <Tabs
        label="Reports"
        className="tabs wide"
        tabs={Object.entries(REPORTS).map(([one, { title }]) => ({
          name: title,
          to: { ...fresh(view), since: "", page: "reports", report: one },
          current: one === name,
        }))}
      />
      {report && <Warnings answer={report} />}
      <div className="page full">
        <div className="spread wrap">
          <div>
            <h2>{REPORTS[name].title}</h2>
            <p className="muted" role="status">
              {REPORTS[name].about} {report && `${plural(rows.length, "row")}, as of ${moment(report.at)}.`}
            </p>
          </div>
          <div className="inline">
            {name === "sensitive" ? <Sought /> : <Period />}
            <input
              aria-label="Filter rows"
              placeholder="Filter rows"
              value={view.find}
              onChange={({ target }) => go({ find: target.value }, { replace: true })}
            />
            <button className="button" disabled={!rows.length} onClick={save}>
              <Download size={15} aria-hidden /> CSV
            </button>
          </div>
        </div>
        {!!report?.unexamined.length && (
          <Note>
            {report.unexamined.map(({ message }) => (
              <p key={message}>
                <Prose>{message}</Prose>
              </p>
            ))}
          </Note>
        )}
        <Answered query={query}>
          {() =>
            rows.length ? (
              <Table key={name} label={`${REPORTS[name].title} report`} rows={rows} columns={columns} />
            ) : (
              <Message icon={CircleCheck} title={view.find ? "No row matches" : "Nothing found"} />
            )
          }
        </Answered>
      </div>
    </>
  );
}

const PERIODS = {
  "": "Default period",
  "10m": "10 minutes",
  "1h": "1 hour",
  "24h": "24 hours",
  "7d": "7 days",
  "35d": "35 days",
  "90d": "90 days",
};

function Period() {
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

function Sought() {
  const { tag, column } = useView();
  const seek = (form: FormData) =>
    go({ tag: [String(form.get("tag")).trim()].filter(Boolean), column: String(form.get("column")).trim() });
  return (
    <form className="inline" action={seek} key={`${tag} ${column}`}>
      <input name="tag" aria-label="Tag" placeholder="Tag" size={8} defaultValue={tag[0]} />
      <input name="column" aria-label="Column" placeholder="Column" size={10} defaultValue={column} />
      <button className="button">Find</button>
    </form>
  );
}
