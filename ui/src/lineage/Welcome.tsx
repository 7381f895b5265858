import { Network } from "lucide-react";
import { Code } from "../widgets/parts";
import { Message } from "../widgets/states";

const WAYS = [
  {
    title: "Connect a cluster",
    text: "Reads the broker's audit log, from Confluent Server or from our plugin on Apache Kafka. No client changes.",
    command: "kafka-lineage serve --bootstrap-server HOST:9092 \\\n  --command-config client.properties",
  },
  {
    title: "Already connected?",
    text: "Nodes appear here as soon as clients make requests. If none do, this checks each connection and right.",
    command: "kafka-lineage doctor --bootstrap-server HOST:9092",
  },
  {
    title: "Or look around first",
    text: "With no broker: the built-in example, or an audit log that you have saved.",
    command: "kafka-lineage serve --demo\nkafka-lineage serve audit.jsonl",
  },
];

export function Welcome() {
  return (
    <div className="scroller">
      <Message icon={Network} title="No lineage yet" tone="wide">
        {WAYS.map(({ title, text, command }) => (
          <div className="tile stack" key={title}>
            <div>
              <h3>{title}</h3>
              <p>{text}</p>
            </div>
            <Code label={title}>{command}</Code>
          </div>
        ))}
      </Message>
    </div>
  );
}
