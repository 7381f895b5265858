import { type Asked, useApi } from "../api/queries";
import type { TraceEvent, TraceWalk, WindowContents } from "../api/types";
import { moment, plural } from "../model/format";
import { following, kindOf, positionOf } from "../model/operators";
import { go, useView } from "../shell/navigation";
import { Link, Tabs } from "../widgets/Link";
import { Facts, Note, Panel, Section } from "../widgets/parts";
import { Some } from "../widgets/Some";
import { Answered } from "../widgets/states";
import { Json } from "./Json";

const GAPS: Record<string, string> = {
  unsampled: "a parent's key was not sampled",
  untraced: "it read state from before tracing began",
  unsupported: "it passed an operator that the agent does not cover",
  limit: "it has too many parents to list",
  missing: "a parent was lost, or is past retention",
};

export function RecordPanel({ walk }: { walk: Asked<TraceWalk> }) {
  const view = useView();
  const event = walk.data?.steps[0]?.event;
  const tabs = [
    { name: "Where it came from", to: { direction: "" }, current: view.direction !== "down" },
    { name: "What it led to", to: { direction: "down" }, current: view.direction === "down" },
  ];
  return (
    <Panel
      title={event ? `Record at ${event.operator_name}` : "Record"}
      subtitle={event && kindOf(event)}
      part={`${view.record} ${view.direction}`}
      top={<Tabs label="Direction" tabs={tabs} />}
      onClose={() => go({ record: "", direction: "" })}
    >
      <Answered query={walk} right="records">
        {(answer) => <Walk key={view.record + answer.direction} walk={answer} />}
      </Answered>
    </Panel>
  );
}

function Walk({ walk }: { walk: TraceWalk }) {
  const view = useView();
  const { event } = walk.steps[0]!;
  const backward = walk.direction === "backward";
  const ends = walk.steps.slice(1).filter((step) => walk.ends.includes(step.event.id));
  // The newest sources had most to do with an output; older ones reach it through state.
  if (backward) ends.sort((a, b) => Date.parse(b.event.time) - Date.parse(a.event.time));
  return (
    <>
      <Values event={event} />
      <Facts
        rows={[
          [
            "Key",
            event.key !== null && (
              <Link to={{ tab: "state", key: event.key, operator: "" }} title="Its state over time">
                {event.key}
              </Link>
            ),
          ],
          ["Message", positionOf(event)],
          ["Event time", event.event_time && moment(event.event_time)],
          ["Processed", moment(event.time)],
        ]}
      />
      {!walk.complete && (
        <Note>
          {walk.more
            ? "The walk was cut short. Go on from one of its last steps."
            : "There is a gap on the way, so there may be more than is listed."}
        </Note>
      )}
      <label className="inline">
        <input
          type="checkbox"
          checked={!!view.unlikely}
          onChange={({ target }) => go({ unlikely: target.checked ? "1" : "" })}
        />
        Also what was read but probably not used
      </label>
      <Section
        title={backward ? "Source records" : "Outputs and drops"}
        aside={<small>{plural(ends.length, "record")}</small>}
      >
        {!ends.length && (
          <p className="muted">
            {walk.ends.includes(event.id) ? `Its way ${backward ? "starts" : "ends"} here.` : "None were recorded."}
          </p>
        )}
        <Some items={ends} first={10} className="stack">
          {(step) => <Step {...step} />}
        </Some>
      </Section>
      {event.window && event.kind === "record" && <Window event={event} />}
      {walk.steps.length > 1 && (
        <Section title="Step by step">
          <Some items={walk.steps.slice(1)} first={15} className="steps">
            {(step) => <Step {...step} />}
          </Some>
        </Section>
      )}
    </>
  );
}

function Step({ event, likely = true }: { event: TraceEvent; likely?: boolean }) {
  const remarks = [
    kindOf(event),
    !likely && "probably not used",
    event.replay && "replay",
    event.superseded && "superseded",
  ];
  return (
    <div className="step">
      <div className="spread">
        <Link className="node-link" to={following(event)}>
          {event.operator_name}
        </Link>
        <small>{remarks.filter(Boolean).join(" · ")}</small>
      </div>
      <Values event={event} />
    </div>
  );
}

function Values({ event }: { event: TraceEvent }) {
  const shown = (value: unknown) => (
    <div className="code">
      <Json value={value} />
      {event.cut && "…"}
    </div>
  );
  return (
    <>
      {event.kind === "timer" ? (
        <p>Fires at {moment(event.fires ?? event.time)}</p>
      ) : event.kind === "state" ? (
        <div className="before-after">
          {event.before != null && (
            <>
              <small>before</small>
              {shown(event.before)}
            </>
          )}
          <small>after</small>
          {shown(event.value)}
        </div>
      ) : (
        shown(event.value)
      )}
      {event.gaps.length > 0 && <Note>Gap: {event.gaps.map((gap) => GAPS[gap] ?? gap).join("; ")}.</Note>}
    </>
  );
}

function Window({ event }: { event: TraceEvent }) {
  const query = useApi<WindowContents>(`flink/records/${event.id}/window`, {}, { right: "records", everyMs: 60_000 });
  const { start, end, number } = event.window!;
  return (
    <Section title="In its window">
      <small>{start && end ? `${moment(start)} to ${moment(end)}` : `Window ${number}`}</small>
      <Answered query={query} right="records">
        {({ events, complete }) => (
          <>
            {!complete && <Note>Some of its records are not listed.</Note>}
            <Some items={events} first={10} className="stack">
              {(one) => <Step event={one} />}
            </Some>
          </>
        )}
      </Answered>
    </Section>
  );
}
