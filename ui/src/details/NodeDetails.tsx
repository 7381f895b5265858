import type { Details, Link as Neighbour } from "../api/types";
import { ForgetButton } from "../editing/Forget";
import { Labels } from "../editing/Labels";
import { onScreen, showing } from "../lineage/onScreen";
import { count, isTime, moment, rate, sentence, text } from "../model/format";
import { selecting } from "../model/view";
import { EVIDENCE, holdsData, strongest } from "../model/words";
import { go, useView } from "../shell/navigation";
import { Link } from "../widgets/Link";
import { Code, Facts, NodeLink, Note, Section } from "../widgets/parts";
import { Some } from "../widgets/Some";
import { Activity } from "./Activity";
import { trafficOf } from "./facts";

export function NodeDetails({ node }: { node: Details }) {
  const { at } = useView();
  const [inputs, outputs] = holdsData(node.type) ? ["Written by", "Read by"] : ["Reads", "Writes"];
  const names = (values: string[]) =>
    values.length > 0 && (
      <Some items={values} first={4} className="plain mono">
        {(value) => value}
      </Some>
    );
  const identified = node.principals.length + node.client_ids.length + node.groups.length > 0;
  const { error, ...details } = node.details;
  const others = Object.entries(details).filter(([name, value]) => text(value) && !(name in node));
  return (
    <>
      {!!error && <Note tone="bad">{text(error)}</Note>}
      {node.notes.map((note) => (
        <Note key={note}>{note}</Note>
      ))}
      {node.description && <p className="description">{node.description}</p>}
      <Facts
        rows={[
          ["Owner", node.owner],
          ...trafficOf(node, node),
          ["First seen", node.first_seen && moment(node.first_seen)],
          ["Runs", node.schedule],
        ]}
      />
      <Activity periods={node.activity} until={node.at} />
      <Neighbours title={inputs} links={node.inputs} />
      <Neighbours title={outputs} links={node.outputs} />
      {node.omitted > 0 && (
        <Note tone="info">
          {count(node.omitted)} more are not listed here. The Impact and Upstream tabs go further.
        </Note>
      )}
      <Schema node={node} />
      {identified && (
        <Section title="Clients">
          <Facts
            rows={[
              ["Principals", names(node.principals)],
              ["Client ids", names(node.client_ids)],
              ["Groups", names(node.groups)],
              ["Addresses", names(node.addresses)],
            ]}
          />
        </Section>
      )}
      {node.why.length > 0 && (
        <Section title="How its clients were matched">
          <Some items={node.why} first={4} className="reasons">
            {(reason) => reason}
          </Some>
        </Section>
      )}
      <Labels node={node} />
      {node.sql && (
        <Section title="SQL">
          <Code label="SQL text">{node.sql}</Code>
        </Section>
      )}
      {Object.keys(node.settings).length > 0 && (
        <Section title="Settings">
          <Some items={Object.entries(node.settings)} first={12} className="settings mono">
            {([name, value]) => (
              <>
                <span className="muted">{name}</span> {value}
              </>
            )}
          </Some>
        </Section>
      )}
      {others.length > 0 && (
        <Section title="More">
          <Facts rows={others.map(([name, value]) => [sentence(name), <Value value={value} />])} />
        </Section>
      )}
      {!at && (
        <ForgetButton kind="node" id={node.id} name={node.name}>
          Forget this node…
        </ForgetButton>
      )}
    </>
  );
}

/** Whatever a source adds, of any shape. */
function Value({ value }: { value: unknown }) {
  if (Array.isArray(value)) {
    return (
      <Some items={value} first={3} className="plain">
        {(item) => <Value value={item} />}
      </Some>
    );
  }
  const word = (one: unknown) => (isTime(one) ? moment(one) : text(one));
  if (typeof value !== "object" || value === null) return word(value);
  return Object.entries(value)
    .filter(([, one]) => text(one))
    .map(([name, one]) => `${name} ${word(one)}`)
    .join(", ");
}

function Neighbours({ title, links }: { title: string; links: Neighbour[] }) {
  return (
    <Section title={title} aside={links.length > 6 && <small>{count(links.length)}</small>}>
      {!links.length && <p className="muted">None known.</p>}
      <Some items={links} first={6}>
        {({ node, edge, schedule }) => {
          const evidence = strongest(edge.evidence);
          const figures = [edge.rate !== null && rate(edge.rate), !!edge.lag && `lag ${count(edge.lag)}`, schedule];
          const words =
            evidence === "seen"
              ? figures.filter(Boolean).join(", ") || edge.state
              : EVIDENCE[evidence].label.toLowerCase();
          return (
            <div className="spread">
              <NodeLink node={node} to={showing(node)} />
              {onScreen.has(node.id) ? (
                <Link
                  className="remark"
                  to={{ ...selecting(""), edge: edge.id }}
                  aria-label={`${words}: the edge with ${node.name}`}
                >
                  {words}
                </Link>
              ) : (
                <small className="nowrap">{words}</small>
              )}
            </div>
          );
        }}
      </Some>
    </Section>
  );
}

function Schema({ node }: { node: Details }) {
  const { column } = useView();
  if (!node.schema.length) return null;
  return (
    <Section
      title="Schema"
      aside={<small>{node.schema_version && `Version ${node.schema_version}. `}Choose a column to trace it.</small>}
    >
      <Some items={node.schema} first={12} className="columns">
        {({ name, type, tags }) => (
          <button aria-pressed={name === column} onClick={() => go({ column: name === column ? "" : name })}>
            <span className="mono">{name}</span>
            {tags.map((tag) => (
              <span className="tag" key={tag}>
                {tag}
              </span>
            ))}
            <small>{type}</small>
          </button>
        )}
      </Some>
    </Section>
  );
}
