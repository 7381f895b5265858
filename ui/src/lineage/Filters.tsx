import { useState } from "react";
import { useOverview } from "../api/queries";
import type { Answer, Evidence, NodeType, Tally } from "../api/types";
import { count } from "../model/format";
import { placeOf } from "../model/picture";
import { matching } from "../model/sort";
import { type FilterName, toggled, type View } from "../model/view";
import { EVIDENCE, TYPES } from "../model/words";
import { go, useView } from "../shell/navigation";
import { Some } from "../widgets/Some";
import { Answered } from "../widgets/states";

export function filterLabel(name: FilterName, value: string, answer: Answer | undefined): string {
  if (name === "type") return TYPES[value as NodeType]?.label ?? value;
  if (name === "evidence") return EVIDENCE[value as Evidence]?.label ?? value;
  return name === "cluster" && answer ? placeOf({ namespace: value }, answer) : value;
}

const INCLUDES = {
  internal: "Internal topics",
  denied: "Refused access",
  permitted: "What ACLs permit",
  removed: "Removed things",
};

const SINCE = {
  "": "Any time",
  "10m": "10 minutes",
  "1h": "1 hour",
  "24h": "24 hours",
  "7d": "7 days",
  "35d": "35 days",
};

function choosing(view: View, name: FilterName, value: string): Partial<View> {
  const change = { [name]: toggled(view[name], value) };
  // Such edges are left out unless they are included, so filtering by them alone would show nothing.
  const hidden = name === "evidence" && value in INCLUDES && !view.evidence.includes(value);
  return hidden ? { ...change, include: [...new Set([...view.include, value])] } : change;
}

type Choice = Pick<Tally, "name"> & Partial<Tally>;

/** A longer list of choices gets a search. */
const SHORT = 8;

function Choices({
  name,
  title,
  choices,
  answer,
}: {
  name: FilterName;
  title: string;
  choices: Choice[];
  answer?: Answer;
}) {
  const view = useView();
  const [words, setWords] = useState("");
  if (!choices.length) return null;
  const found = matching(choices, words, (choice) => [filterLabel(name, choice.name, answer)]);
  return (
    <fieldset>
      <legend>{title}</legend>
      {choices.length > SHORT && (
        <input
          type="search"
          aria-label={`Find ${title.toLowerCase()}`}
          placeholder={`Find among ${count(choices.length)}`}
          value={words}
          onChange={({ target }) => setWords(target.value)}
        />
      )}
      {!found.length && <p className="muted">None matches.</p>}
      <Some items={found} first={SHORT} className="checks">
        {(choice) => (
          <label>
            <input
              type="checkbox"
              checked={view[name].includes(choice.name)}
              onChange={() => go(choosing(view, name, choice.name))}
            />
            <span>{filterLabel(name, choice.name, answer)}</span>
            {choice.count !== undefined && <small>{count(choice.count)}</small>}
          </label>
        )}
      </Some>
    </fieldset>
  );
}

export function Filters() {
  const view = useView();
  const overview = useOverview(view);
  const group = (name: FilterName, title: string, choices: Choice[]) => (
    <Choices name={name} title={title} choices={choices} answer={overview.data} />
  );
  return (
    <Answered query={overview}>
      {({ types, namespaces, owners, tags }) => (
        <div className="filters">
          {group("type", "Type", types)}
          {group(
            "cluster",
            "Cluster or system",
            namespaces.filter(({ name }) => name),
          )}
          {group("owner", "Owner", owners)}
          {group("tag", "Tag", tags)}
          {group(
            "evidence",
            "Evidence",
            Object.keys(EVIDENCE).map((name) => ({ name })),
          )}
          <fieldset className="checks">
            <legend>Also show</legend>
            {Object.entries(INCLUDES).map(([name, label]) => (
              <label key={name}>
                <input
                  type="checkbox"
                  checked={view.include.includes(name)}
                  onChange={() => go({ include: toggled(view.include, name) })}
                />
                {label}
              </label>
            ))}
          </fieldset>
          <fieldset>
            <legend>Seen within</legend>
            <select aria-label="Seen within" value={view.since} onChange={({ target }) => go({ since: target.value })}>
              {Object.entries({ [view.since]: view.since, ...SINCE }).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          </fieldset>
        </div>
      )}
    </Answered>
  );
}
