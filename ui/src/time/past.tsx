import { CalendarClock, History } from "lucide-react";
import type { Node } from "../api/types";
import { moment } from "../model/format";
import { secondAfter } from "../model/timeline";
import { useView } from "../shell/navigation";
import { Link } from "../widgets/Link";
import { Message } from "../widgets/states";

/** For a view that has no timeline to say that it is of the past. */
export function PastNotice({ children = "This shows" }: { children?: string }) {
  const { at } = useView();
  if (!at) return null;
  return (
    <div className="banner warn" role="status">
      <History size={15} aria-hidden />
      <strong>In the past.</strong>
      <span>
        {children} how things stood {/^\d+[a-z]+$/.test(at) ? `${at} ago` : `at ${moment(at)}`}.
      </span>
      <Link className="button toolbar-end" to={{ at: "" }}>
        Latest
      </Link>
    </div>
  );
}

/** Stands in for a node that was first known after the moment shown. */
export function NotYet({ node }: { node: Node }) {
  const first = node.first_seen;
  return (
    <Message icon={CalendarClock} title={`${node.name} did not exist yet`}>
      <p>Nothing was known of it at this moment.{first && ` It was first seen at ${moment(first)}.`}</p>
      <div className="inline">
        {first && (
          <Link className="button primary" to={{ at: secondAfter(Date.parse(first)) }}>
            Go to that moment
          </Link>
        )}
        <Link className="button" to={{ at: "" }}>
          Show it now
        </Link>
      </div>
    </Message>
  );
}
