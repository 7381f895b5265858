import { Newspaper } from "lucide-react";
import { useApi, useStatus } from "../api/queries";
import type { EventPage, FeedEvent } from "../api/types";
import { comparisonOf, EVENT_KINDS } from "../model/events";
import { few, moment } from "../model/format";
import { groupBy } from "../model/groupBy";
import { go, useView } from "../shell/navigation";
import { LabelSelect } from "../widgets/LabelSelect";
import { Link } from "../widgets/Link";
import { Prose } from "../widgets/parts";
import { Answered, Message } from "../widgets/states";

const PAGE = 100;

export function EventsPage() {
  const { owner, tag, kind, after } = useView();
  const query = useApi<EventPage>(
    "events",
    { owner, tag, kind, after, order: "newest", limit: PAGE },
    { everyMs: 3000 },
  );
  const filtered = owner.length + tag.length > 0 || !!kind;
  return (
    <>
      <section className="toolbar" aria-label="What is shown">
        <LabelSelect name="owner" />
        <LabelSelect name="tag" />
        <select aria-label="Kind" value={kind} onChange={({ target }) => go({ kind: target.value, after: "" })}>
          <option value="">Every kind</option>
          {Object.entries(EVENT_KINDS).map(([value, { label }]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
        {after && (
          <Link className="button toolbar-end" to={{ after: "" }}>
            Newest
          </Link>
        )}
      </section>
      <Answered query={query}>
        {({ events, next }) =>
          events.length ? (
            <div className="scroller" key={after}>
              <div className="page events">
                <Days events={events} />
                {events.length === PAGE && (
                  <Link className="button" to={{ after: next }}>
                    Older events
                  </Link>
                )}
              </div>
            </div>
          ) : (
            <Message
              icon={Newspaper}
              title={after ? "No older events" : filtered ? "No event matches" : "No events yet"}
            >
              <p>New and stopped flows, failures, refusals and changes of schemas and ACLs are listed here.</p>
            </Message>
          )
        }
      </Answered>
    </>
  );
}

function Days({ events }: { events: FeedEvent[] }) {
  const now = Date.parse(useStatus().data?.now ?? "");
  // The feed is in the order in which events were noticed, and evidence can come late.
  const newestFirst = events.toSorted((a, b) => Date.parse(b.at) - Date.parse(a.at));
  return [...groupBy(newestFirst, ({ at }) => at.slice(0, 10))].map(([day, ofDay]) => (
    <section key={day} aria-label={day}>
      <h2>{day}</h2>
      <ul className="tile rows">
        {ofDay.map((event) => (
          <li key={event.id}>
            <small>{moment(event.at).slice(11)}</small>
            <span className={`tag ${EVENT_KINDS[event.kind].tone}`}>{EVENT_KINDS[event.kind].label}</span>
            <Link to={comparisonOf(event, now)} title="Compare the graph before and after">
              <Prose>{event.text}</Prose>
            </Link>
            <small>{few([...event.owners, ...event.tags], 4)}</small>
          </li>
        ))}
      </ul>
    </section>
  ));
}
