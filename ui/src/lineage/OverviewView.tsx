import type { ReactNode } from "react";
import type { NodeType, Overview, Tally } from "../api/types";
import { count, plural } from "../model/format";
import { type FilterName, focusing, fresh, type View } from "../model/view";
import { TYPES } from "../model/words";
import { useView } from "../shell/navigation";
import { Icon } from "../widgets/Icon";
import { Link } from "../widgets/Link";
import { Some } from "../widgets/Some";
import { filterLabel } from "./Filters";

interface Entry {
  name: string;
  to: Partial<View>;
  size: number;
  figure: string;
  icon?: ReactNode;
}

/** The server lists no more hubs, pipelines or prefixes. */
const LISTED = 50;

function Ranking({ title, hint, entries }: { title: string; hint: string; entries: Entry[] }) {
  if (!entries.length) return null;
  const largest = Math.max(1, ...entries.map((entry) => entry.size));
  return (
    <section className="tile" aria-label={title}>
      <div className="spread">
        <h3>{title}</h3>
        {entries.length === LISTED && <small>top {LISTED}</small>}
      </div>
      <p className="muted">{hint}</p>
      <Some items={entries} first={7} className="ranking">
        {({ name, to, size, figure, icon }) => (
          <Link to={to} title={name}>
            <i className="ranking-bar" style={{ width: `${(100 * size) / largest}%` }} />
            {icon}
            <span className="ranking-name">{name}</span>
            <small>{figure}</small>
          </Link>
        )}
      </Some>
    </section>
  );
}

export function OverviewView({ overview }: { overview: Overview }) {
  const view = useView();
  const filtering = (filter: FilterName, tallies: Tally[]) =>
    tallies
      .filter(({ name }) => name)
      .map(({ name, count: size }) => ({
        name: filterLabel(filter, name, overview),
        to: { ...fresh(view), [filter]: [name] },
        size,
        figure: count(size),
      }));
  return (
    <div className="scroller">
      <div className="page">
        <div className="spread">
          <div>
            <h2>
              {plural(overview.nodes, "node")} and {plural(overview.edges, "edge")}
            </h2>
            <p className="muted">
              Too many to read at once. Choose a place to start, or press <kbd>/</kbd> to search.
            </p>
          </div>
          <Link className="button" to={{ all: "1" }}>
            Draw anyway
          </Link>
        </div>
        <div className="totals">
          {overview.types.map(({ name, count: size }) => (
            <Link key={name} className="tile inline" to={{ ...fresh(view), page: "list", type: [name] }}>
              <Icon kind={name} />
              <span>
                <b>{count(size)}</b> {size === 1 ? TYPES[name as NodeType].label : TYPES[name as NodeType].many}
              </span>
            </Link>
          ))}
        </div>
        <div className="tiles">
          <Ranking
            title="Busiest nodes"
            hint="Those with the most neighbours."
            entries={overview.hubs.map(({ node, inputs, outputs }) => ({
              name: node.name,
              to: focusing(view, node),
              size: inputs + outputs,
              figure: `${count(inputs)} in, ${count(outputs)} out`,
              icon: <Icon kind={node.type} small label={TYPES[node.type].label} />,
            }))}
          />
          <Ranking
            title="Pipelines"
            hint="Nodes that are connected to each other."
            entries={overview.pipelines.map(({ name, focus, nodes }) => ({
              name,
              to: { ...fresh(view), focus },
              size: nodes,
              figure: plural(nodes, "node"),
            }))}
          />
          <Ranking
            title="Topic prefixes"
            hint="Topics by first word, with their clients."
            entries={filtering("prefix", overview.prefixes)}
          />
          <Ranking title="Owners" hint="Nodes by who answers for them." entries={filtering("owner", overview.owners)} />
          <Ranking title="Tags" hint="Set here, or flowing from upstream." entries={filtering("tag", overview.tags)} />
          <Ranking
            title="Clusters and systems"
            hint="Nodes by where they live."
            entries={filtering("cluster", overview.namespaces)}
          />
        </div>
      </div>
    </div>
  );
}
