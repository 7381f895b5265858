import { useState } from "react";
import type { Details } from "../api/types";
import { moment } from "../model/format";
import { lastChange } from "../model/labels";
import { useView } from "../shell/navigation";
import { Facts, Section } from "../widgets/parts";
import { LabelForm } from "./LabelForm";

export function Labels({ node }: { node: Details }) {
  const { at } = useView();
  const [editing, setEditing] = useState(false);
  const last = lastChange(node);
  const tags = node.own_tags.map((tag) => (
    <span className="tag" key={tag}>
      {tag}
    </span>
  ));
  const inherited = node.inherited_tags.map(({ tag, origin_name, certain }, index) => (
    <div key={index}>
      <span className="tag">{tag}</span> <small>{`${certain ? "from" : "perhaps from"} ${origin_name}`}</small>
    </div>
  ));
  // Saving while the past is shown would overwrite today's labels with old ones.
  const edit = !editing && !at && (
    <button className="text-button" aria-label="Edit owner and tags" onClick={() => setEditing(true)}>
      Edit
    </button>
  );
  return (
    <Section title="Owner and tags" aside={edit}>
      {editing && !at ? (
        <LabelForm node={node} onDone={() => setEditing(false)} />
      ) : (
        <Facts
          rows={[
            ["Owner", node.owner ?? <span className="muted">None</span>],
            ["Tags", tags.length ? <span className="inline">{tags}</span> : <span className="muted">None</span>],
            ["Inherited", inherited.length > 0 && inherited],
            ["Edited", last && `${moment(last.at)}, by ${last.by}`],
          ]}
        />
      )}
    </Section>
  );
}
