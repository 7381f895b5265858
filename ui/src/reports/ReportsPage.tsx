import { CircleCheck, Download } from "lucide-react";
import { useMemo } from "react";
import { useApi } from "../api/queries";
import type { Report } from "../api/types";
import { count, isTime, moment, plural, sentence, text } from "../model/format";
import { remarksOf, type Row, valueOf } from "../model/reports";
import { matching } from "../model/sort";
import { focusing, fresh, type View } from "../model/view";
import { currentView, go, useView } from "../shell/navigation";
import { Warnings } from "../shell/Warnings";
import { PastNotice } from "../time/past";
import { downloadCsv } from "../widgets/download";
import { Link, Tabs } from "../widgets/Link";
import { Note, Prose } from "../widgets/parts";
import { PeriodSelect } from "../widgets/PeriodSelect";
import { RowFilter } from "../widgets/RowFilter";
import { Answered, Message } from "../widgets/states";
import { type Column, Table } from "../widgets/Table";

type Name = Report["name"];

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

function columnsOf(report: Report): Column<Row>[] {
  const { name, rows } = report;
  const into = (id: unknown, row: Row): View => {
    const view = currentView();
    const include = [...view.include, ...[REPORTS[name].include ?? []].flat()];
    return focusing({ ...view, include }, { id: String(id), state: text(row.state), internal: !!row.internal });
  };
  const cell = (row: Row, key: string) => {
    const value = valueOf(report, row, key);
    const id = (["topic", "resource"].includes(key) && row.topic_node) || (key === "name" && row.node);
    if (isTime(value)) return <span className="nowrap">{moment(value)}</span>;
    if (key === "command" && value) return <code className="long command">{text(value)}</code>;
    if (key === "path" && Array.isArray(value)) return <span className="long">{value.join(" → ")}</span>;
    const words =
      typeof value === "number" ? count(value) : typeof value === "boolean" ? (value ? "yes" : "no") : text(value);
    const content = id && words ? <Link to={into(id, row)}>{words}</Link> : words;
    return words.length > SHORT ? <span className="long">{content}</span> : <span className="nowrap">{content}</span>;
  };
  const remarks = remarksOf(report);
  return report.headings.map((key) => ({
    key,
    heading: sentence(key),
    value: (row) => valueOf(report, row, key),
    numeric: rows.some((row) => typeof row[key] === "number") || undefined,
    show: (row) => (
      <>
        {cell(row, key)}
        {remarks.has(key) && <small className="below">{text(valueOf(report, row, remarks.get(key)!))}</small>}
      </>
    ),
  }));
}

export function ReportsPage() {
  const view = useView();
  const name = Object.hasOwn(REPORTS, view.report) ? (view.report as Name) : "stale";
  const sought = name === "sensitive" ? { tag: view.tag[0], column: view.column } : {};
  const query = useApi<Report>(`reports/${name}`, { at: view.at, since: view.since, ...sought }, { everyMs: 10_000 });
  const report = query.data;
  const columns = useMemo(() => (report ? columnsOf(report) : []), [report]);
  const keys = useMemo(() => (report ? [...report.headings, ...remarksOf(report).values()] : []), [report]);
  const rows = useMemo(
    () => (report ? matching(report.rows, view.find, (row) => keys.map((key) => valueOf(report, row, key))) : []),
    [report, keys, view.find],
  );
  const save = () => downloadCsv(name, [keys, ...rows.map((row) => keys.map((key) => valueOf(report!, row, key)))]);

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
      <PastNotice />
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
            {name === "sensitive" ? <Sought /> : <PeriodSelect />}
            <RowFilter />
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
