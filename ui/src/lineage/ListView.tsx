import { Download } from "lucide-react";
import { useMemo } from "react";
import type { Edge, Node } from "../api/types";
import { pictureRows } from "../model/csv";
import { rate } from "../model/format";
import { groupBy } from "../model/groupBy";
import type { Picture } from "../model/picture";
import { selecting } from "../model/view";
import { EVIDENCE, strongest, TYPES } from "../model/words";
import { downloadCsv } from "../widgets/download";
import { NodeLink, StateOf } from "../widgets/parts";
import { Some } from "../widgets/Some";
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
        value: (node) => node.state,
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
  return (
    <div className="page full">
      <div className="spread">
        <h2>Nodes</h2>
        <button className="button" onClick={() => downloadCsv("lineage", pictureRows(picture))}>
          <Download size={15} aria-hidden /> CSV
        </button>
      </div>
      <Table label="Nodes, with their inputs and outputs" rows={picture.nodes} columns={columns} />
    </div>
  );
}
