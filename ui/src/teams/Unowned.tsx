import { CircleCheck } from "lucide-react";
import { useMemo, useState } from "react";
import { patch } from "../api/client";
import { useApi, useOverview } from "../api/queries";
import type { Labelled, Node, Report } from "../api/types";
import { WriteForm } from "../editing/WriteForm";
import { count, few, plural } from "../model/format";
import { placeOf } from "../model/picture";
import { matching } from "../model/sort";
import { focusing, HOME } from "../model/view";
import { TYPES } from "../model/words";
import { useView } from "../shell/navigation";
import { Warnings } from "../shell/Warnings";
import { NodeLink } from "../widgets/parts";
import { RowFilter } from "../widgets/RowFilter";
import { Answered, Message } from "../widgets/states";
import { type Column, Table } from "../widgets/Table";

/** A row of the report `unowned`. */
type Row = Pick<Node, "name" | "type" | "state"> & {
  node: string;
  etag: string;
  cluster: string;
  upstream_owners: string[];
  downstream_owners: string[];
};

function columnsOf(report: Report, at: string): Column<Row>[] {
  const plain = (key: string, heading: string, value: (row: Row) => string) => ({ key, heading, value, show: value });
  return [
    {
      key: "name",
      heading: "Name",
      value: (row) => row.name,
      show: (row) => <NodeLink node={row} to={focusing({ ...HOME, at }, { id: row.node })} />,
    },
    plain("type", "Type", (row) => TYPES[row.type].label),
    plain("cluster", "Cluster or system", (row) => placeOf({ namespace: row.cluster }, report)),
    plain("state", "State", (row) => row.state),
    plain("upstream", "Gets data from", (row) => few(row.upstream_owners)),
    plain("downstream", "Gives data to", (row) => few(row.downstream_owners)),
  ];
}

export function Unowned() {
  const { at, find } = useView();
  const query = useApi<Report>("reports/unowned", { at }, { everyMs: 10_000 });
  const report = query.data;
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const [done, setDone] = useState("");
  const columns = useMemo(() => (report ? columnsOf(report, at) : []), [report, at]);
  const all = report?.rows as Row[] | undefined;
  const rows = useMemo(
    () => matching(all ?? [], find, (row) => columns.map(({ value }) => value(row))),
    [all, columns, find],
  );
  // What a filter has hidden is never changed.
  const chosen = rows.filter(({ node }) => ticked.has(node));
  const tick = (some: Row[], on: boolean) => {
    const next = new Set(ticked);
    for (const { node } of some) next[on ? "add" : "delete"](node);
    setTicked(next);
    setDone("");
  };
  const ticks = {
    all: (
      <input
        type="checkbox"
        aria-label={`Choose all ${count(rows.length)}`}
        checked={chosen.length === rows.length}
        onChange={({ target }) => tick(rows, target.checked)}
      />
    ),
    one: (row: Row) => (
      <input
        type="checkbox"
        aria-label={`Choose ${row.name}`}
        checked={ticked.has(row.node)}
        onChange={({ target }) => tick([row], target.checked)}
      />
    ),
  };
  return (
    <>
      {report && <Warnings answer={report} />}
      <div className="page full">
        <div className="spread wrap">
          <div>
            <h2>{all ? `${plural(all.length, "node has", "nodes have")} no owner` : "Unowned"}</h2>
            <p className="muted" role="status">
              {done || "The owners next to a node hint at its own. Filter, choose rows, and give them one."}
            </p>
          </div>
          <RowFilter />
        </div>
        {!at && !!all?.length && <OwnerForm chosen={chosen} onDone={setDone} />}
        <Answered query={query}>
          {() =>
            rows.length ? (
              <Table label="Nodes with no owner" rows={rows} columns={columns} ticks={at ? undefined : ticks} />
            ) : (
              <Message icon={CircleCheck} title={all?.length ? "No row matches" : "Everything has an owner"} />
            )
          }
        </Answered>
      </div>
    </>
  );
}

function OwnerForm({ chosen, onDone }: { chosen: Row[]; onDone: (message: string) => void }) {
  const owners = useOverview(HOME).data?.owners ?? [];
  const write = async (field: (name: string) => string) => {
    const owner = field("owner");
    // With its ETag, a node that someone else has just claimed is not taken from them.
    const nodes = chosen.map(({ node, etag }) => ({ node, owner, if_match: etag }));
    const { changed } = await patch<Labelled>("labels", { nodes });
    return `${plural(changed, "node now belongs", "nodes now belong")} to ${owner}.`;
  };
  return (
    <WriteForm
      className="owner-form"
      write={write}
      onDone={onDone}
      failure="Not saved."
      buttons={
        <button className="button primary" disabled={!chosen.length}>
          Set the owner of {plural(chosen.length, "node")}
        </button>
      }
    >
      <input
        name="owner"
        aria-label="Owner"
        placeholder="Owner"
        list="owners"
        required
        pattern=".*\S.*"
        maxLength={200}
        autoComplete="off"
      />
      <datalist id="owners">
        {owners.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </WriteForm>
  );
}
