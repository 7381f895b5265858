/** What a person changed in the label form, kept apart from what they left alone, which must not be saved. */

import type { Details, SetLabels } from "../api/types";

const TEXTS = ["owner", "description"] as const;
export type TextLabel = (typeof TEXTS)[number];

export interface LabelEdit {
  texts: Partial<Pick<SetLabels, TextLabel>>;
  addedTags: string[];
  removedTags: string[];
}

export const lastChange = ({ label_changes }: Pick<Details, "label_changes">) =>
  label_changes.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at)).at(-1);

/** Without what lineage.toml or the node's own system says, which would outlive a change there if it were stored. */
export const storedOn = (node: Details): SetLabels => lastChange(node) ?? { owner: null, tags: [], description: null };

const tidy = (text: string | null) => (text ?? "").replaceAll("\r\n", "\n").trim();
const tagsIn = (text: string) => text.split(",").map(tidy).filter(Boolean);

export function editOf(
  shown: Pick<Details, TextLabel | "own_tags">,
  typed: Record<keyof SetLabels, string>,
): LabelEdit {
  const changed = TEXTS.filter((name) => tidy(typed[name]) !== tidy(shown[name]));
  const tags = tagsIn(typed.tags);
  // A tag that was set through the API may hold a comma, and is then typed as two.
  const kept = shown.own_tags.filter((tag) => tagsIn(tag).every((part) => tags.includes(part)));
  return {
    texts: Object.fromEntries(changed.map((name) => [name, tidy(typed[name]) || null])),
    addedTags: tags.filter((tag) => !kept.flatMap(tagsIn).includes(tag)),
    removedTags: shown.own_tags.filter((tag) => !kept.includes(tag)),
  };
}

/** Tags are added to and taken from those that are stored now, so two people's tags never clash. */
export function patchOf({ texts, addedTags, removedTags }: LabelEdit, stored: SetLabels): Partial<SetLabels> {
  if (!addedTags.length && !removedTags.length) return texts;
  return { ...texts, tags: [...new Set([...stored.tags.filter((tag) => !removedTags.includes(tag)), ...addedTags])] };
}

/** The fields that both this edit and someone else changed, to different values. */
export const clashesOf = ({ texts }: LabelEdit, before: SetLabels, now: SetLabels): TextLabel[] =>
  TEXTS.filter((name) => name in texts && now[name] !== before[name] && now[name] !== texts[name]);
