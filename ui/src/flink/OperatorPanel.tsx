import type { FlinkOperator, OperatorGraph } from "../api/types";
import { count, percent, sentence } from "../model/format";
import { duration } from "../model/operators";
import { go } from "../shell/navigation";
import { Link } from "../widgets/Link";
import { Code, Facts, Panel, Section } from "../widgets/parts";

const known = (value: number | null, show: (value: number) => string) => (value === null ? "unknown" : show(value));

export const operatorFacts = (operator: FlinkOperator): [string, string | false][] => [
  ["Records in", operator.type !== "source" && known(operator.records_in, count)],
  ["Records out", operator.type !== "sink" && known(operator.records_out, count)],
  ["Dropped", operator.dropped !== null && count(operator.dropped)],
  ["Parallelism", operator.parallelism !== null && count(operator.parallelism)],
  ["Busy", known(operator.busy, percent)],
  ["Back pressure", known(operator.back_pressure, percent)],
  ["Skew", known(operator.skew, (skew) => `${skew.toFixed(2)}× the mean`)],
  ["Time a call", operator.mean_nanos !== null && duration(operator.mean_nanos)],
];

export function OperatorPanel({ graph, operator }: { graph: OperatorGraph; operator: FlinkOperator }) {
  const chained = graph.operators.filter(
    (other) => other !== operator && other.chain !== null && other.chain === operator.chain,
  );
  const side = (title: string, near: "source" | "target", far: "source" | "target") => {
    const edges = graph.edges.filter((edge) => edge[near] === operator.id);
    return (
      edges.length > 0 && (
        <Section title={title}>
          <ul className="rows">
            {edges.map((edge, index) => (
              <li key={index}>
                <div className="spread">
                  <Link className="node-link" to={{ operator: edge[far] }}>
                    {graph.operators.find(({ id }) => id === edge[far])?.name}
                  </Link>
                  <span className="nowrap">{known(edge.records, count)}</span>
                </div>
                <small>{[edge.label, edge.note].filter(Boolean).join(" · ")}</small>
              </li>
            ))}
          </ul>
        </Section>
      )
    );
  };
  return (
    <Panel
      title={operator.name}
      subtitle={sentence(operator.type)}
      kind={operator.type}
      onClose={() => go({ operator: "" })}
    >
      <Facts rows={operatorFacts(operator)} />
      {side("Inputs", "target", "source")}
      {side("Outputs", "source", "target")}
      {chained.length > 0 && (
        <Section title="Chained with">
          <p>{chained.map(({ name }) => name).join(", ")}</p>
          <small>They share a thread, and so their busy time and back pressure.</small>
        </Section>
      )}
      {operator.description && operator.description !== operator.name && (
        <Code label="Description">{operator.description}</Code>
      )}
    </Panel>
  );
}
