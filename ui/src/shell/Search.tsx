import { Search as SearchIcon } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { get } from "../api/client";
import { queryClient, useApi } from "../api/queries";
import type { Found, Node } from "../api/types";
import { showing } from "../lineage/onScreen";
import { count } from "../model/format";
import { placeOf, standingOf } from "../model/picture";
import { TYPES } from "../model/words";
import { Icon } from "../widgets/Icon";
import { go } from "./navigation";

const PAUSE_MS = 60;
const paramsFor = (q: string) => ({ q, limit: 10 });

export function Search() {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const [asked, setAsked] = useState("");
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  const words = typed.trim();
  const query = useApi<Found>("nodes", paramsFor(asked), { enabled: open && !!asked, smooth: true });
  const found = open && words && asked && !query.error ? query.data : undefined;

  useEffect(() => {
    const timer = setTimeout(() => setAsked(words), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [words]);

  useEffect(() => {
    const summon = (event: globalThis.KeyboardEvent) => {
      const typing = (event.target as Element).closest("textarea, input:not([type=range], [type=checkbox])");
      if ((event.key === "/" && !typing) || (event.key === "k" && (event.metaKey || event.ctrlKey))) {
        event.preventDefault();
        input.current?.select();
        input.current?.focus();
      }
    };
    addEventListener("keydown", summon);
    return () => removeEventListener("keydown", summon);
  }, []);

  const choose = (node: Node | undefined) => {
    if (!node) return;
    setTyped("");
    go(showing(node));
    requestAnimationFrame(() => document.getElementById("panel")?.focus());
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const size = found?.nodes.length ?? 0;
    if (event.key === "Escape") {
      if (words) setTyped("");
      else input.current?.blur();
    } else if (event.key === "Enter" && words) {
      // A fast typist's Enter comes before the answer, when the list still shows an older one.
      if (found && asked === words && !query.outdated) return choose(found.nodes[active]);
      const params = paramsFor(words);
      queryClient.fetchQuery({ queryKey: ["nodes", params], queryFn: () => get<Found>("nodes", params) }).then(
        (answer) => choose(answer.nodes[0]),
        () => setAsked(words),
      );
    } else if (size && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      event.preventDefault();
      setActive((active + (event.key === "ArrowDown" ? 1 : size - 1)) % size);
    }
  };

  const listed = !!found?.nodes.length;
  return (
    <div className="search" role="search">
      <SearchIcon size={15} aria-hidden />
      <input
        ref={input}
        role="combobox"
        aria-label="Search"
        aria-expanded={listed}
        aria-controls={listed ? "matches" : undefined}
        aria-activedescendant={listed ? `match-${active}` : undefined}
        aria-autocomplete="list"
        placeholder="Search names, clients, fields, owners"
        maxLength={250}
        autoComplete="off"
        spellCheck={false}
        value={typed}
        onChange={({ target }) => (setTyped(target.value), setActive(0))}
        onFocus={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      <kbd aria-hidden>/</kbd>
      {open && words && (found || query.error) && (
        <div className="sheet below" onMouseDown={(event) => event.preventDefault()}>
          {listed && (
            <ul id="matches" role="listbox" aria-label="Matches">
              {found.nodes.map((node, index) => (
                <li
                  key={node.id}
                  id={`match-${index}`}
                  role="option"
                  aria-selected={index === active}
                  onMouseMove={() => setActive(index)}
                  onClick={() => choose(node)}
                >
                  <Icon kind={node.type} />
                  <div>
                    <b>{node.name}</b>
                    <small>{remarkOn(node, found.matches[index] ?? "", found)}</small>
                  </div>
                </li>
              ))}
            </ul>
          )}
          <p className="muted" role="status">
            {query.error?.message ??
              (!listed
                ? "No name, client id, group, principal, field, owner or tag matches."
                : !!found.omitted && `${count(found.omitted)} more match. Type more to narrow them.`)}
          </p>
        </div>
      )}
    </div>
  );
}

function remarkOn(node: Node, match: string, found: Found): string {
  const namesake = found.nodes.some((other) => other !== node && other.name === node.name && other.type === node.type);
  const byName = match === node.name || match === "name" || match === `name ${node.name}`;
  return [
    TYPES[node.type].label,
    namesake && placeOf(node, found),
    standingOf(node).look !== "active" && standingOf(node).word,
    !byName && match,
  ]
    .filter(Boolean)
    .join(" · ");
}
