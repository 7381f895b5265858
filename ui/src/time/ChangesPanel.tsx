import type { Diff, Edge, Node } from "../api/types";
import { onScreen } from "../lineage/onScreen";
import { count, moment } from "../model/format";
import type { Picture } from "../model/picture";
import { type Mark, MARKS } from "../model/scene";
import { selecting } from "../model/view";
import { describeChange, EVIDENCE, strongest } from "../model/words";
import { go } from "../shell/navigation";
import { Link } from "../widgets/Link";
import { Facts, NodeLink, Note, Panel, Section } from "../widgets/parts";
import { Some } from "../widgets/Some";

function remarkOn({ evidence }: Edge): string {
  const kind = strongest(evidence);
  return kind === "seen" ? "" : ` (${EVIDENCE[kind].label.toLowerCase()})`;
}

export function ChangesPanel({ diff, picture }: { diff: Diff; picture: Picture }) {
  const edges = new Set(picture.edges.map(({ id }) => id));
  const nameOf = (id: string) => diff.names[id];
  const link = (id: string, name: string) =>
    edges.has(id) || onScreen.has(id) ? (
      <Link className="node-link" to={edges.has(id) ? { ...selecting(""), edge: id } : selecting(id)}>
        {name}
      </Link>
    ) : (
      name
    );
  const heading = (mark: Mark, size: number) => (
    <span className={`tag was-${mark}`}>{`${MARKS[mark]} ${count(size)}`}</span>
  );
  const group = (mark: "added" | "removed", title: string) => {
    const items: (Node | Edge)[] = [...diff[mark].nodes, ...diff[mark].edges];
    return (
      <Section title={title} aside={heading(mark, items.length)}>
        <Some items={items}>
          {(item) =>
            "name" in item ? (
              <NodeLink node={item} to={selecting(item.id)} />
            ) : (
              link(item.id, `${nameOf(item.source)} → ${nameOf(item.target)}${remarkOn(item)}`)
            )
          }
        </Some>
      </Section>
    );
  };
  return (
    <Panel title="What changed" onClose={() => go({ from: "" })}>
      <Facts
        rows={[
          ["From", moment(diff.from)],
          ["To", moment(diff.to)],
        ]}
      />
      {diff.omitted > 0 && (
        <Note tone="info">{count(diff.omitted)} older changes are left out. Compare a shorter time.</Note>
      )}
      {group("added", "Added")}
      {group("removed", "Removed")}
      <Section title="Changed" aside={heading("changed", diff.changed.length)}>
        <Some items={diff.changed.toReversed()}>
          {(change) => (
            <>
              {link(change.id, change.name)}
              <p>{describeChange(change)}</p>
              <small>{moment(change.at)}</small>
            </>
          )}
        </Some>
      </Section>
    </Panel>
  );
}
