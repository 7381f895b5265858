import { SearchX } from "lucide-react";
import { useLayoutEffect, useState } from "react";
import { useOverview } from "../api/queries";
import { SidePanel } from "../details/SidePanel";
import { plural } from "../model/format";
import { fresh, isFiltered } from "../model/view";
import { useView } from "../shell/navigation";
import { Warnings } from "../shell/Warnings";
import { Timeline } from "../time/Timeline";
import { Link } from "../widgets/Link";
import { Answered, Message } from "../widgets/states";
import { GraphView } from "./GraphView";
import { ListView } from "./ListView";
import { onScreen } from "./onScreen";
import { OverviewView } from "./OverviewView";
import { Toolbar } from "./Toolbar";
import { useFolding } from "./useFolding";
import { useIdInUrl } from "./useIdInUrl";
import { usePicture } from "./usePicture";
import { Welcome } from "./Welcome";

/** A larger estate opens on the overview. */
const DRAWN_WHOLE = 150;

export function LineagePage() {
  const view = useView();
  const narrowed = !!view.focus || isFiltered(view) || !!view.all || view.page === "list";
  // Once the whole estate is on screen, neither its growth nor a wider `include` takes it away.
  const [small, setSmall] = useState(false);
  const overview = useOverview(view, !narrowed && !small);
  const size = overview.data?.nodes ?? 0;
  if (!small && size > 0 && size <= DRAWN_WHOLE) setSmall(true);
  const drawn = narrowed || small || (overview.isSuccess && size === 0);

  const query = usePicture(view, drawn);
  const subject = drawn && !(query.error && query.isPlaceholderData) ? query.data : undefined;
  const folded = useFolding(subject, view);
  const picture = subject?.picture;
  useIdInUrl("focus", query.isPlaceholderData ? undefined : picture);
  useIdInUrl("node", picture);
  useLayoutEffect(() => {
    for (const { id } of picture?.nodes ?? []) onScreen.add(id);
    return () => onScreen.clear();
  }, [picture]);

  const answer = drawn ? picture : overview.data;
  return (
    <>
      <Toolbar picture={picture} large={!small} />
      {answer && <Warnings answer={answer} />}
      {!!picture?.omitted && (
        <div className="banner info" role="status">
          <strong>{plural(picture.omitted, "more node is", "more nodes are")} not shown.</strong>
          Focus on a node, lower the depth or add a filter to see them.
        </div>
      )}
      <div className="workspace">
        <div className="stage">
          {drawn ? (
            <Answered query={query}>
              {() => {
                if (!picture?.nodes.length || !folded)
                  return view.at || view.since || isFiltered(view) ? <Nothing /> : <Welcome />;
                if (view.page === "list") return <ListView picture={picture} />;
                return <GraphView picture={picture} folding={folded.folding} layoutKey={folded.layoutKey} />;
              }}
            </Answered>
          ) : (
            <Answered query={overview}>{(estate) => <OverviewView overview={estate} />}</Answered>
          )}
        </div>
        <SidePanel subject={subject} folding={folded?.folding} />
      </div>
      {picture && (picture.nodes.length > 0 || view.at) && (
        <Timeline picture={picture} comparedWith={subject?.diff?.from} />
      )}
    </>
  );
}

function Nothing() {
  const view = useView();
  return (
    <Message icon={SearchX} title="Nothing to show here">
      <p>{isFiltered(view) ? "No node matches these filters." : "Nothing was seen in this stretch of time."}</p>
      <Link className="button" to={{ ...fresh(view), at: "", since: "", page: view.page }}>
        Show everything, now
      </Link>
    </Message>
  );
}
