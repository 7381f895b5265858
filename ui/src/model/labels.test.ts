import { expect, test } from "vitest";
import { clashesOf, editOf, patchOf } from "./labels";

const SHOWN = { owner: "finance", description: "Line one\nline two", own_tags: ["from-config", "a,b", "gold"] };
const UNTOUCHED = { owner: "finance", description: "Line one\r\nline two", tags: "from-config, a,b, gold" };
const STORED = { owner: null, description: null, tags: ["a,b", "gold"] };
const edit = (typed) => editOf(SHOWN, { ...UNTOUCHED, ...typed });

test("what was left alone is not saved", () => {
  expect(patchOf(edit({}), STORED)).toEqual({});
  expect(patchOf(edit({ owner: " risk " }), STORED)).toEqual({ owner: "risk" });
  expect(patchOf(edit({ description: "" }), STORED)).toEqual({ description: null });
});

test("tags are added to and taken from those that someone else has stored since", () => {
  const now = { ...STORED, tags: [...STORED.tags, "theirs"] };
  expect(patchOf(edit({ tags: "from-config, a,b, mine" }), now)).toEqual({ tags: ["a,b", "theirs", "mine"] });
});

test("only a field that both changed, to different values, clashes", () => {
  const mine = edit({ owner: "risk" });
  expect(clashesOf(mine, STORED, { ...STORED, owner: "shop" })).toEqual(["owner"]);
  expect(clashesOf(mine, STORED, { ...STORED, owner: "risk" })).toEqual([]);
  expect(clashesOf(mine, STORED, { ...STORED, description: "Theirs", tags: [] })).toEqual([]);
  expect(clashesOf(edit({ owner: "" }), STORED, { ...STORED, owner: "shop" })).toEqual(["owner"]);
});
