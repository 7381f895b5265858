import { useState } from "react";
import type { Edge, Graph, Node } from "../api/types";
import { few, plural } from "../model/format";
import { matching, sortedBy } from "../model/sort";
import { sharedOn } from "../model/teams";
import { focusing, HOME, selecting } from "../model/view";
import { go, useView } from "../shell/navigation";
import { Link } from "../widgets/Link";
import { NameFilter } from "../widgets/NameFilter";
import { NodeLink, Panel, Section } from "../widgets/parts";
import { Some } from "../widgets/Some";

const close = () => go(selecting(""));
const nameIn = ({ nodes }: Graph, id: string) => nodes.find((node) => node.id === id)!.name;

export function TeamPanel({ team, graph }: { team: Node; graph: Graph }) {
  const { at, owner, tag } = useView();
  const side = (title: string, near: "source" | "target", far: typeof near) => {
    const edges = graph.edges.filter((edge) => edge[near] === team.id);
    return (
      <Section title={title}>
        {!edges.length && <p className="muted">None in this view.</p>}
        <Some items={sortedBy(edges, (edge) => edge.topics?.length, true)} first={12}>
          {(edge) => (
            <div className="spread">
              <Link className="node-link" to={{ ...selecting(""), edge: edge.id }}>
                {nameIn(graph, edge[far])}
              </Link>
              <small className="nowrap">{sharedOn(edge)}</small>
            </div>
          )}
        </Some>
      </Section>
    );
  };
  const actions =
    team.owner === null ? (
      <Link className="button" to={{ ...HOME, page: "teams", tab: "unowned" }}>
        Set owners
      </Link>
    ) : (
      <>
        <Link className="button" to={{ ...HOME, at, owner: [team.owner] }}>
          Its nodes
        </Link>
        <Link className="button" to={{ ...HOME, page: "events", owner: [team.owner] }}>
          Its events
        </Link>
        {owner.join() !== team.owner && (
          <Link className="button" to={{ owner: [team.owner] }} title="Show only this owner and its neighbours">
            Focus
          </Link>
        )}
      </>
    );
  return (
    <Panel
      title={team.name}
      kind="owner"
      subtitle={plural(team.members ?? 0, "node") + (tag.length ? " in this view" : "")}
      top={<div className="panel-actions">{actions}</div>}
      onClose={close}
    >
      {side("Takes data from", "target", "source")}
      {side("Gives data to", "source", "target")}
    </Panel>
  );
}

/** The topics and datasets by which one owner's data reaches another. */
export function SharedPanel({ edge, graph }: { edge: Edge; graph: Graph }) {
  const { at } = useView();
  const [words, setWords] = useState("");
  const names = (ends: { name: string }[]) => ends.map(({ name }) => name);
  const all = edge.topics ?? [];
  const topics = matching(all, words, ({ name, writers, readers }) => [name, names(writers), names(readers)]);
  const filter = (all.length > 8 || words) && (
    <div className="panel-actions">
      <NameFilter words={words} onChange={setWords} />
    </div>
  );
  return (
    <Panel
      title={`${nameIn(graph, edge.source)} → ${nameIn(graph, edge.target)}`}
      subtitle={`${sharedOn(edge)} between them`}
      top={filter}
      onClose={close}
    >
      {!topics.length && <p className="muted">No name matches.</p>}
      <Some items={topics} first={30}>
        {(topic) => (
          <>
            <NodeLink node={topic} to={{ ...focusing({ ...HOME, at }, topic), depth: "1" }} />
            {topic.writers.length > 0 && <small className="indented">Written by {few(names(topic.writers), 8)}</small>}
            {topic.readers.length > 0 && <small className="indented">Read by {few(names(topic.readers), 8)}</small>}
            <small className="indented">{topic.owner ? `Owned by ${topic.owner}` : "No owner"}</small>
          </>
        )}
      </Some>
    </Panel>
  );
}
