import { useApi } from "../api/queries";
import type { ClusterTimeline, CoverageReport, Period } from "../api/types";
import { moment } from "../model/format";
import { LANE_STATES, lanesOf, type LaneState, placeOn, summaryOf } from "../model/gate";
import { useView } from "../shell/navigation";
import { Section } from "../widgets/parts";
import { Some } from "../widgets/Some";
import { Answered } from "../widgets/states";

export function CoverageChart({ cluster }: { cluster: string }) {
  const { at, since } = useView();
  const query = useApi<CoverageReport>("coverage", { at, since }, { everyMs: 10_000 });
  return (
    <Section tile title="Coverage">
      <Answered query={query}>
        {({ clusters, period }) => {
          const timeline = clusters.find((one) => one.cluster === cluster);
          return timeline ? <Lanes timeline={timeline} period={period} /> : <p>Its cluster has not been watched.</p>;
        }}
      </Answered>
    </Section>
  );
}

function Lanes({ timeline, period }: { timeline: ClusterTimeline; period: Period }) {
  const lanes = lanesOf(timeline, period);
  const present = new Set(lanes.flatMap(({ spans }) => spans.map(({ state }) => state)));
  return (
    <>
      <Some items={lanes} first={14} className="lanes">
        {(lane) => (
          <>
            <div className="spread">
              <span>{lane.name}</span>
              <small>{summaryOf(lane)}</small>
            </div>
            <div className="lane" aria-hidden>
              {lane.spans.map((span, index) => (
                <i
                  key={index}
                  className={`span-${span.state}`}
                  style={placeOn(period, span)}
                  title={`${LANE_STATES[span.state]} from ${moment(span.from)} to ${moment(span.to)}`}
                />
              ))}
            </div>
          </>
        )}
      </Some>
      <div className="spread">
        <small>{moment(period.from)}</small>
        <small>{moment(period.to)}</small>
      </div>
      <div className="inline">
        {(Object.keys(LANE_STATES) as LaneState[])
          .filter((state) => present.has(state))
          .map((state) => (
            <small className="state" key={state}>
              <i className={`swatch span-${state}`} /> {LANE_STATES[state]}
            </small>
          ))}
      </div>
      {!timeline.names_brokers && timeline.brokers.length > 0 && (
        <small>This audit log names no brokers, so each counts as watched while the log ran.</small>
      )}
    </>
  );
}
