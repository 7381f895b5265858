import { useMutation } from "@tanstack/react-query";
import { type FormEvent, useState } from "react";
import { needsToken, put } from "../api/client";
import { nodePath, queryClient } from "../api/queries";
import { saveToken } from "../api/tokens";
import type { Details } from "../api/types";
import { moment } from "../model/format";
import { useView } from "../shell/navigation";
import { Facts, Section } from "../widgets/parts";
import { TokenField } from "../widgets/states";

const lastEdit = (node: Details) => node.label_changes.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at)).at(-1);

export function Labels({ node }: { node: Details }) {
  const { at } = useView();
  const [editing, setEditing] = useState(false);
  const last = lastEdit(node);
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

function LabelForm({ node, onDone }: { node: Details; onDone: () => void }) {
  const [askToken, setAskToken] = useState(false);
  const saving = useMutation({
    mutationFn: (labels: object) => put<Details>(`${nodePath(node.id)}/labels`, labels),
    onSuccess: () => queryClient.invalidateQueries().then(onDone),
    onError: (error) => needsToken(error) && setAskToken(true),
  });
  const save = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const field = (name: string) => String(form.get(name) ?? "").trim();
    if (field("token")) saveToken("write", field("token"));
    const tags = field("tags")
      .split(",")
      .map((tag) => tag.trim());
    // What came from lineage.toml and was left alone is not stored, or it would outlive a change to that file.
    const stored = lastEdit(node);
    const edited = (name: "owner" | "description") =>
      (field(name) === (node[name] ?? "") ? stored?.[name] : field(name)) || null;
    saving.mutate({
      owner: edited("owner"),
      tags: tags.filter((tag) => tag && (!node.own_tags.includes(tag) || stored?.tags.includes(tag))),
      description: edited("description"),
    });
  };
  return (
    <form className="stack" onSubmit={save}>
      <label className="field">
        Owner
        <input name="owner" defaultValue={node.owner ?? ""} maxLength={200} autoFocus autoComplete="off" />
      </label>
      <label className="field">
        Tags
        <input name="tags" defaultValue={node.own_tags.join(", ")} autoComplete="off" />
        <small>With commas between. Those from lineage.toml or a schema stay.</small>
      </label>
      <label className="field">
        Description
        <textarea name="description" defaultValue={node.description ?? ""} maxLength={4000} rows={2} />
      </label>
      {saving.error && (
        <p className="error" role="alert">
          Not saved: {needsToken(saving.error) ? "this takes the write token." : saving.error.message}
        </p>
      )}
      {askToken && <TokenField right="write" />}
      <div className="inline">
        <button className="button primary" disabled={saving.isPending}>
          Save
        </button>
        <button className="button" type="button" onClick={onDone}>
          Cancel
        </button>
      </div>
    </form>
  );
}
