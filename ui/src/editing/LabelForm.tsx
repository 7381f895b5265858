import { useState } from "react";
import { ApiError, patch } from "../api/client";
import { nodePath } from "../api/queries";
import type { Details, SetLabels } from "../api/types";
import { fullSentence, sentence } from "../model/format";
import { clashesOf, editOf, type LabelEdit, patchOf, storedOn, type TextLabel } from "../model/labels";
import { Facts, Note } from "../widgets/parts";
import { WriteForm } from "./WriteForm";

/** The stored labels, as this person last saw them. */
interface Known {
  labels: SetLabels;
  etag: string;
}

interface Clash extends Known {
  fields: TextLabel[];
  edit: LabelEdit;
  message: string;
}

const ATTEMPTS = 5;

/** Goes past other people's changes to other fields, and stops at a clash. */
async function save(id: string, edit: LabelEdit, known: Known, attempt = 1): Promise<Clash | undefined> {
  const body = patchOf(edit, known.labels);
  try {
    if (Object.keys(body).length) await patch(`${nodePath(id)}/labels`, body, known.etag);
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 412 || attempt === ATTEMPTS) throw error;
    const now = { labels: error.problem.current!, etag: error.problem.etag! };
    const fields = clashesOf(edit, known.labels, now.labels);
    return fields.length ? { ...now, fields, edit, message: error.message } : save(id, edit, now, attempt + 1);
  }
}

export function LabelForm({ node, onDone }: { node: Details; onDone: () => void }) {
  // `node` follows other people's edits, but the fields were filled from it only once.
  const [opened] = useState(node);
  const [clash, setClash] = useState<Clash>();
  const write = (field: (name: string) => string) => {
    const edit = editOf(opened, { owner: field("owner"), tags: field("tags"), description: field("description") });
    const known = { labels: storedOn(opened), etag: opened.etag };
    if (!clash) return save(node.id, edit, known);
    if (field("keep") === "theirs") for (const name of clash.fields) delete edit.texts[name];
    // Only the clashes that were shown are settled. A field that was edited since may clash too.
    const fields = clashesOf(edit, known.labels, clash.labels);
    const settled = fields.every((name) => clash.fields.includes(name));
    return settled ? save(node.id, edit, clash) : Promise.resolve({ ...clash, fields, edit });
  };
  const shown = (value: string | null | undefined) => value || <span className="muted">None</span>;
  return (
    <WriteForm
      write={write}
      onDone={(found) => (found ? setClash(found) : onDone())}
      failure="Not saved."
      buttons={
        <>
          <button className="button primary">{clash ? "Save mine" : "Save"}</button>
          {clash && (
            <button className="button" name="keep" value="theirs">
              Keep theirs
            </button>
          )}
          <button className="button" type="button" onClick={onDone}>
            Cancel
          </button>
        </>
      }
    >
      <label className="field">
        Owner
        <input name="owner" defaultValue={opened.owner ?? ""} maxLength={200} autoFocus autoComplete="off" />
      </label>
      <label className="field">
        Tags
        <input name="tags" defaultValue={opened.own_tags.join(", ")} autoComplete="off" />
        <small>Separate them with commas. Tags from lineage.toml or a schema stay.</small>
      </label>
      <label className="field">
        Description
        <textarea name="description" defaultValue={opened.description ?? ""} maxLength={4000} rows={2} />
      </label>
      {clash && (
        <Note role="alert">
          <b>Not saved.</b> {fullSentence(clash.message)}
          {clash.fields.map((name) => (
            <div className="clash" key={name}>
              <b>{sentence(name)}</b>
              <Facts
                rows={[
                  ["Theirs", shown(clash.labels[name])],
                  ["Yours", shown(clash.edit.texts[name])],
                ]}
              />
            </div>
          ))}
        </Note>
      )}
    </WriteForm>
  );
}
