import { Users } from "lucide-react";
import { useCallback, useMemo } from "react";
import { useApi } from "../api/queries";
import type { Graph } from "../api/types";
import { Canvas } from "../canvas/Canvas";
import { few, moment, plural } from "../model/format";
import { sharedOn, teamScene, teamSpotlight } from "../model/teams";
import { selecting } from "../model/view";
import { go, useView } from "../shell/navigation";
import { Warnings } from "../shell/Warnings";
import { LabelSelect } from "../widgets/LabelSelect";
import { Link } from "../widgets/Link";
import { Answered, Message } from "../widgets/states";
import { SharedPanel, TeamPanel } from "./panels";

const MOST_OWNERS = 150;
const HINT = "An edge leads to a team that takes the other's data. Its number counts the topics and datasets.";

function choose(kind: "card" | "line" | "nothing", id: string) {
  go(kind === "line" ? { ...selecting(""), edge: id } : selecting(id));
}

export function TeamMap() {
  const view = useView();
  const params = { group_by: "owner", at: view.at, owner: view.owner, tag: view.tag, limit: MOST_OWNERS };
  const query = useApi<Graph>("graph", params, { smooth: true, everyMs: 10_000 });
  const graph = query.data;
  const team = graph?.nodes.find(({ id }) => id === view.node);
  const edge = graph?.edges.find(({ id }) => id === view.edge);
  return (
    <>
      <section className="toolbar" aria-label="What is shown">
        <LabelSelect name="owner" />
        <LabelSelect name="tag" />
        {graph && (
          <span className="muted tally" role="status">
            {plural(graph.nodes.filter(({ owner }) => owner !== null).length, "owner")},{" "}
            {plural(graph.edges.length, "dependency", "dependencies")}
          </span>
        )}
      </section>
      {graph && <Warnings answer={graph} />}
      {!!graph?.omitted && (
        <div className="banner info" role="status">
          <strong>{plural(graph.omitted, "more owner is", "more owners are")} not shown.</strong> Choose an owner to see
          its neighbours.
        </div>
      )}
      <div className="workspace">
        <div className="stage" aria-busy={query.outdated && !query.error}>
          <Answered query={query}>
            {(answer) =>
              answer.nodes.some(({ owner }) => owner !== null) ? (
                <Owners graph={answer} />
              ) : (
                <Message
                  icon={Users}
                  title={view.owner.length + view.tag.length ? "No owner matches" : "No owners yet"}
                >
                  <p>The map is drawn from the owners of nodes.</p>
                  <Link className="button" to={{ tab: "unowned", owner: [], tag: [] }}>
                    Set owners
                  </Link>
                </Message>
              )
            }
          </Answered>
        </div>
        {graph && team && <TeamPanel team={team} graph={graph} />}
        {graph && edge && !team && <SharedPanel edge={edge} graph={graph} />}
      </div>
    </>
  );
}

function Owners({ graph }: { graph: Graph }) {
  const view = useView();
  const chosen = view.node || view.edge;
  const scene = useMemo(() => teamScene(graph), [graph]);
  const spotlight = useMemo(() => teamSpotlight(graph, chosen), [graph, chosen]);
  const nameOf = (id: string) => graph.nodes.find((node) => node.id === id)?.name;
  const open = useCallback(
    (id: string) => {
      const owner = graph.nodes.find((node) => node.id === id)?.owner;
      if (owner) go({ owner: [owner] });
    },
    [graph],
  );
  const describe = (id: string) => {
    const edge = graph.edges.find((one) => one.id === id);
    return (
      edge && (
        <>
          <strong>{`${nameOf(edge.source)} → ${nameOf(edge.target)}`}</strong>
          <p>{`${sharedOn(edge)}: ${few(
            edge.topics!.map(({ name }) => name),
            5,
          )}`}</p>
        </>
      )
    );
  };
  return (
    <Canvas
      label="Map of teams"
      scene={scene}
      // Teams come and go seldom, and a small map reads best when it is laid out whole.
      layoutKey={scene.cards.map(({ id }) => id).join()}
      anchor={graph.nodes.find(({ owner }) => owner === view.owner[0])?.id}
      chosen={chosen}
      spotlight={spotlight}
      onChoose={choose}
      onOpen={open}
      describe={describe}
      rows={() => [
        ["source_owner", "target_owner", "type", "name", "namespace", "writers", "readers"],
        ...graph.edges.flatMap(({ source, target, topics = [] }) =>
          topics.map(({ type, name, namespace, writers, readers }) => [
            ...[nameOf(source), nameOf(target), type, name, namespace],
            ...[writers, readers].map((ends) => ends.map((end) => end.name)),
          ]),
        ),
      ]}
      legend={<small className="canvas-hint">{HINT}</small>}
      imageLegend={() => [{ text: HINT }, { text: `As of ${moment(graph.at)}` }]}
    />
  );
}
