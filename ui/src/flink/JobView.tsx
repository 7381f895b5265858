import { ArrowLeft } from "lucide-react";
import { useMemo } from "react";
import { useApi } from "../api/queries";
import type { OperatorGraph, TraceWalk } from "../api/types";
import { Canvas } from "../canvas/Canvas";
import { count, moment, percent, plural } from "../model/format";
import { edgeId, operatorScene, walkSpotlight } from "../model/operators";
import { fresh } from "../model/view";
import { go, useView } from "../shell/navigation";
import { Icon } from "../widgets/Icon";
import { Link, Tabs } from "../widgets/Link";
import { Facts } from "../widgets/parts";
import { Answered } from "../widgets/states";
import { OperatorPanel, operatorFacts } from "./OperatorPanel";
import { Questions } from "./Questions";
import { RecordPanel } from "./RecordPanel";

const SOURCES = { flink: "Flink's counts", trace: "Traced records" };

function choose(kind: "card" | "line" | "nothing", id: string) {
  if (kind !== "line") go({ operator: id, record: "" });
}

export function JobView() {
  const view = useView();
  // Events name the operators of the trace, which need not be Flink's own.
  const params = { job: view.job, system: view.system, run: view.run, view: view.record ? "trace" : view.source };
  const query = useApi<OperatorGraph>("flink/operators", params, { everyMs: 2000, smooth: true });
  const walk = useApi<TraceWalk>(
    `flink/records/${encodeURIComponent(view.record)}/${view.direction === "down" ? "forward" : "backward"}`,
    { likely: !view.unlikely, limit: 500 },
    { enabled: !!view.record, right: "records", everyMs: 10_000 },
  );
  const graph = query.data;
  const operator = graph?.operators.find(({ id }) => id === view.operator);
  return (
    <>
      <section className="toolbar" aria-label="Job">
        <Link className="button" to={{ ...fresh(view), focus: view.focus || `flink-job:${view.job}` }}>
          <ArrowLeft size={15} aria-hidden /> Topic graph
        </Link>
        <Icon kind="flink-job" small />
        <h2>{view.job}</h2>
        {graph?.job.state && <span className="tag">{graph.job.state.toLowerCase()}</span>}
        {graph && <Choices graph={graph} />}
      </section>
      {graph?.notes.map((note) => (
        <div className="banner info" key={note}>
          {note}
        </div>
      ))}
      <div className="workspace">
        <div className="stage">
          <Answered query={query}>
            {(answer) => (
              <>
                <Operators graph={answer} walk={view.record && answer.view === "trace" ? walk.data : undefined} />
                <Questions graph={answer} operator={operator} />
              </>
            )}
          </Answered>
        </div>
        {view.record ? (
          <RecordPanel walk={walk} />
        ) : (
          graph && operator && <OperatorPanel graph={graph} operator={operator} />
        )}
      </div>
    </>
  );
}

function Choices({ graph: { job, view: source, run } }: { graph: OperatorGraph }) {
  const traced = job.runs.find((one) => one.run === run);
  return (
    <div className="inline toolbar-end">
      {source === "trace" && traced && (
        <span className="muted">
          {[
            plural(traced.events, "event"),
            traced.sample < 1 && `${percent(traced.sample)} of keys`,
            traced.lost > 0 && `${count(traced.lost)} lost`,
          ]
            .filter(Boolean)
            .join(", ")}
        </span>
      )}
      {job.runs.length > 1 && (
        <select
          aria-label="Run"
          value={run ?? job.runs[0]!.run}
          onChange={({ target }) => go({ run: target.value, record: "" })}
        >
          {job.runs.map((one) => (
            <option key={one.run} value={one.run}>
              Run of {moment(one.started)}
            </option>
          ))}
        </select>
      )}
      {job.views.length > 1 && (
        <Tabs
          label="Where the graph comes from"
          className="views"
          tabs={job.views.map((one) => ({
            name: SOURCES[one],
            to: { source: one, record: "", operator: "" },
            current: one === source,
          }))}
        />
      )}
    </div>
  );
}

function Operators({ graph, walk }: { graph: OperatorGraph; walk: TraceWalk | undefined }) {
  const view = useView();
  const scene = useMemo(() => operatorScene(graph), [graph]);
  const spotlight = useMemo(() => walk && walkSpotlight(walk), [walk]);
  const nameOf = (id: string) => graph.operators.find((operator) => operator.id === id)?.name;
  const hint = `Numbers on edges count ${graph.view === "trace" ? "traced " : ""}records.`;
  const describe = (id: string) => {
    const operator = graph.operators.find((one) => one.id === id);
    const edge = graph.edges.find((one) => edgeId(one) === id);
    if (!operator && !edge) return null;
    return (
      <>
        <strong>{operator ? operator.name : `${nameOf(edge!.source)} → ${nameOf(edge!.target)}`}</strong>
        <Facts
          rows={
            operator
              ? operatorFacts(operator)
              : [
                  ["Records", scene.lines.find((line) => line.id === id)?.label],
                  ["Sent by", edge!.label],
                  ["Why", edge!.note],
                ]
          }
        />
      </>
    );
  };
  return (
    <Canvas
      label="Operator graph"
      scene={scene}
      // The panel takes room that the job needs, so the picture is framed anew when it opens.
      layoutKey={`${graph.view} ${graph.run} ${!!view.record}`}
      chosen={view.record ? (walk?.steps[0]?.event.operator ?? "") : view.operator}
      spotlight={spotlight}
      onChoose={choose}
      describe={describe}
      rows={() => [
        ["source", "target", "records", "sent_by"],
        ...graph.edges.map((edge) => [nameOf(edge.source), nameOf(edge.target), edge.records, edge.label]),
      ]}
      legend={<small className="canvas-hint">{hint}</small>}
      imageLegend={() => [
        { text: hint },
        ...(walk ? [{ line: { evidence: "seen" as const, faded: false, lit: true }, text: "The record's way" }] : []),
      ]}
    />
  );
}
