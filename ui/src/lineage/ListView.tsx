import { Download, SearchX } from "lucide-react";
import { useMemo } from "react";
import { useApi } from "../api/queries";
import type { Edge, Found, Node } from "../api/types";
import { pictureRows } from "../model/csv";
import { rate } from "../model/format";
import { groupBy } from "../model/groupBy";
import { type Picture, standingOf } from "../model/picture";
import { matching } from "../model/sort";
import { focusing, selecting } from "../model/view";
import { EVIDENCE, strongest, TYPES } from "../model/words";
import { useView } from "../shell/navigation";
import { downloadCsv } from "../widgets/download";
import { NodeLink, StateOf } from "../widgets/parts";
import { RowFilter } from "../widgets/RowFilter";
import { Some } from "../widgets/Some";
import { Failed, Message } from "../widgets/states";
import { type Column, Table } from "../widgets/Table";

/** All that the canvas shows, as a table. */
export function ListView({ picture }: { picture: Picture }) {
  const columns = useMemo((): Column<Node>[] => {
    const nodes = new Map(picture.nodes.map((node) => [node.id, node]));
    const remark = (edge: Edge) => {
      const evidence = strongest(edge.evidence);
      const words = [evidence !== "seen" && EVIDENCE[evidence].label.toLowerCase(), picture.marks.get(edge.id)];
      return [...words, evidence === "seen" && edge.state !== "active" && edge.state].filter(Boolean).join(", ");
    };
    const neighbours = (
      key: "inputs" | "outputs",
      heading: string,
      near: "source" | "target",
      far: typeof near,
    ): Column<Node> => {
      const edges = groupBy(picture.edges, (edge) => edge[near]);
      return {
        key,
        heading,
        value: (node) => edges.get(node.id)?.length ?? 0,
        show: (node) => (
          <>
            {edges.has(node.id) && (
              <Some items={edges.get(node.id)!} first={4} className="plain">
                {(edge) => (
                  <>
                    <NodeLink node={nodes.get(edge[far])!} to={selecting(edge[far])} /> <small>{remark(edge)}</small>
                  </>
                )}
              </Some>
            )}
            {!!picture.beyond.get(node.id)?.[key] && (
              <small>{picture.beyond.get(node.id)![key]} beyond this view</small>
            )}
          </>
        ),
      };
    };
    return [
      {
        key: "name",
        heading: "Name",
        value: (node) => node.name,
        show: (node) => <NodeLink node={node} to={selecting(node.id)} />,
      },
      {
        key: "type",
        heading: "Type",
        value: (node) => node.type,
        show: (node) => <span className="nowrap">{TYPES[node.type].label}</span>,
      },
      {
        key: "state",
        heading: "State",
        value: (node) => standingOf(node).word,
        show: (node) => (
          <>
            <StateOf node={node} /> <small>{picture.marks.get(node.id)}</small>
          </>
        ),
      },
      neighbours("inputs", "Gets data from", "target", "source"),
      neighbours("outputs", "Gives data to", "source", "target"),
      {
        key: "rate",
        heading: "Rate",
        numeric: true,
        value: (node) => node.rate,
        show: (node) => node.rate !== null && rate(node.rate),
      },
      { key: "owner", heading: "Owner", value: (node) => node.owner, show: (node) => node.owner },
    ];
  }, [picture]);
  const { find } = useView();
  const rows = useMemo(
    () =>
      matching(picture.nodes, find, (node) => [node.name, TYPES[node.type].label, standingOf(node).word, node.owner]),
    [picture, find],
  );
  return (
    <div className="page full">
      <div className="spread">
        <h2>Nodes</h2>
        <div className="inline">
          <RowFilter />
          <button className="button" onClick={() => downloadCsv("lineage", pictureRows(picture, rows))}>
            <Download size={15} aria-hidden /> CSV
          </button>
        </div>
      </div>
      {picture.omitted > 0 && find.trim() && <Elsewhere words={find.trim()} picture={picture} />}
      {rows.length ? (
        <Table label="Nodes, with their inputs and outputs" rows={rows} columns={columns} />
      ) : (
        <Message icon={SearchX} title="No row matches" />
      )}
    </div>
  );
}

/** A list that was cut short may lack the very node that is sought. */
function Elsewhere({ words, picture }: { words: string; picture: Picture }) {
  const view = useView();
  const { data, error } = useApi<Found>("nodes", { q: words, at: view.at, limit: 50 }, { smooth: true });
  if (error) return <Failed what="Nodes outside this list were not searched." error={error} />;
  const listed = new Set(picture.nodes.map(({ id }) => id));
  const others = data?.nodes.filter(({ id }) => !listed.has(id)) ?? [];
  if (!others.length) return null;
  return (
    <div className="inline" role="group" aria-label="Matches outside this list">
      <span className="muted">Outside this list:</span>
      {others.slice(0, 6).map((node) => (
        <NodeLink key={node.id} node={node} to={focusing(view, node)} />
      ))}
      {others.length > 6 && <span className="muted">and more</span>}
    </div>
  );
}
