import { Ban, Cog, Crosshair, ListFilter, X } from "lucide-react";
import type { ReactNode } from "react";
import { plural, sentence } from "../model/format";
import { COLLAPSED, FILTERS, toggled, type View } from "../model/view";
import { go, useView } from "../shell/navigation";
import { Menu } from "../widgets/Menu";
import { Filters, filterLabel } from "./Filters";
import { DEFAULT_DEPTH, type Subject } from "./usePicture";

function Chip({ label, clear, children }: { label: string; clear: Partial<View>; children: ReactNode }) {
  return (
    <span className="chip">
      {children}
      <button aria-label={`Clear ${label}`} title={`Clear ${label}`} onClick={() => go(clear)}>
        <X size={13} />
      </button>
    </span>
  );
}

function Include({ name, title, children }: { name: string; title: string; children: ReactNode }) {
  const { include } = useView();
  return (
    <button
      className="button"
      title={title}
      aria-pressed={include.includes(name)}
      onClick={() => go({ include: toggled(include, name) })}
    >
      {children}
    </button>
  );
}

export function Toolbar({ subject, large }: { subject: Subject | undefined; large: boolean }) {
  const view = useView();
  const depth = view.depth || DEFAULT_DEPTH;
  const picture = subject?.picture;
  const focus = subject?.later ?? picture?.nodes.find((node) => node.id === view.focus);
  return (
    <section className="toolbar" aria-label="What is shown">
      {view.focus && (
        <>
          <Chip
            label="the focus"
            clear={{ ...COLLAPSED, focus: "", depth: "", direction: "", node: large ? "" : view.node }}
          >
            <Crosshair size={14} aria-hidden />
            <b>{focus?.name ?? view.focus}</b>
          </Chip>
          <select
            aria-label="Direction"
            value={view.direction || "both"}
            onChange={({ target }) => go({ ...COLLAPSED, direction: target.value })}
          >
            <option value="both">Both ways</option>
            <option value="up">Upstream</option>
            <option value="down">Downstream</option>
          </select>
          <select aria-label="Depth" value={depth} onChange={({ target }) => go({ ...COLLAPSED, depth: target.value })}>
            {[...new Set(["1", "2", "3", "4", "6", "10", depth, "all"])].map((steps) => (
              <option key={steps} value={steps}>
                {steps === "all" ? "All steps" : plural(Number(steps), "step")}
              </option>
            ))}
          </select>
        </>
      )}
      <Menu
        label="Filters"
        button={
          <>
            <ListFilter size={15} aria-hidden /> Filters
          </>
        }
      >
        <Filters />
      </Menu>
      <Include name="internal" title="Show changelogs, repartition topics and other plumbing">
        <Cog size={15} aria-hidden /> Internal
      </Include>
      <Include name="denied" title="Show access that the broker refused">
        <Ban size={15} aria-hidden /> Refused
      </Include>
      {FILTERS.flatMap((name) =>
        view[name].map((value) => (
          <Chip key={`${name} ${value}`} label={`${name} ${value}`} clear={{ [name]: toggled(view[name], value) }}>
            {sentence(name)} <b>{filterLabel(name, value, picture)}</b>
          </Chip>
        )),
      )}
      {["removed", "permitted"]
        .filter((name) => view.include.includes(name))
        .map((name) => (
          <Chip key={name} label={name} clear={{ include: toggled(view.include, name) }}>
            With <b>{name}</b>
          </Chip>
        ))}
      {view.since && (
        <Chip label="the time limit" clear={{ since: "" }}>
          Seen since <b>{view.since}</b>
        </Chip>
      )}
      {view.column && (
        <Chip label="the column" clear={{ column: "" }}>
          Column <b>{view.column}</b>
        </Chip>
      )}
      {view.expand.length + view.unfold.length > 0 && (
        <Chip label="what was expanded" clear={COLLAPSED}>
          <b>{view.expand.length + view.unfold.length}</b> expanded
        </Chip>
      )}
      {picture && (
        <span className="muted tally" role="status">
          {plural(picture.nodes.length, "node")}, {plural(picture.edges.length, "edge")}
        </span>
      )}
    </section>
  );
}
