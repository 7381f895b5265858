import { SearchX } from "lucide-react";
import { useLayoutEffect } from "react";
import { SidePanel } from "../details/SidePanel";
import { plural } from "../model/format";
import { fresh, isFiltered } from "../model/view";
import { useView } from "../shell/navigation";
import { Warnings } from "../shell/Warnings";
import { NotYet, PastNotice } from "../time/past";
import { Timeline } from "../time/Timeline";
import { Link } from "../widgets/Link";
import { Answered, Message } from "../widgets/states";
import { GraphView } from "./GraphView";
import { ListView } from "./ListView";
import { onScreen } from "./onScreen";
import { OverviewView } from "./OverviewView";
import { Toolbar } from "./Toolbar";
import { useEstate } from "./useEstate";
import { useFolding } from "./useFolding";
import { useIdInUrl } from "./useIdInUrl";
import { usePicture } from "./usePicture";
import { Welcome } from "./Welcome";

export function LineagePage() {
  const view = useView();
  const { overview, small, drawn } = useEstate(view);
  const query = usePicture(view, drawn);
  const subject = drawn ? query.data : undefined;
  const folding = useFolding(subject, view);
  const picture = subject?.picture;
  useIdInUrl("focus", query.outdated || subject?.later ? undefined : picture);
  useIdInUrl("node", picture);
  useLayoutEffect(() => {
    for (const { id } of picture?.nodes ?? []) onScreen.add(id);
    return () => onScreen.clear();
  }, [picture]);

  const answer = drawn ? picture : overview.data;
  return (
    <>
      <Toolbar subject={subject} large={!small} />
      {!picture && (drawn ? query.error : overview.data) && <PastNotice>What you open here shows</PastNotice>}
      {answer && <Warnings answer={answer} />}
      {!!picture?.omitted && (
        <div className="banner info" role="status">
          <strong>{plural(picture.omitted, "more node is", "more nodes are")} not shown.</strong>
          Focus on a node, lower the depth or add a filter to see them.
        </div>
      )}
      <div className="workspace">
        <div className="stage" aria-busy={drawn && query.outdated && !query.error}>
          {drawn ? (
            <Answered query={query}>
              {({ key, picture, later }) => {
                if (later) return <NotYet node={later} />;
                if (!picture.nodes.length || !folding)
                  return view.at || view.since || isFiltered(view) ? <Nothing /> : <Welcome />;
                if (view.page === "list") return <ListView picture={picture} />;
                return <GraphView picture={picture} folding={folding} layoutKey={key} />;
              }}
            </Answered>
          ) : (
            <Answered query={overview}>{(estate) => <OverviewView overview={estate} />}</Answered>
          )}
        </div>
        {!(subject?.later && view.node === view.focus) && <SidePanel subject={subject} folding={folding} />}
      </div>
      {picture && (picture.nodes.length > 0 || view.at || subject.later) && (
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
