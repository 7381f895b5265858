import { Info, TriangleAlert, X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { Node } from "../api/types";
import { standingOf } from "../model/picture";
import type { View } from "../model/view";
import { TYPES } from "../model/words";
import { Icon } from "./Icon";
import { Link } from "./Link";

interface SectionProps {
  title: string;
  aside?: ReactNode;
  /** Stands by itself on a page, in a frame. */
  tile?: boolean;
  children: ReactNode;
}

export function Section({ title, aside, tile, children }: SectionProps) {
  return (
    <section className={tile ? "section tile" : "section"} aria-label={title}>
      <div className="spread">
        <h3>{title}</h3>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** Leaves out the rows that have nothing to say. */
export function Facts({ rows }: { rows: [string, ReactNode][] }) {
  return (
    <dl className="facts">
      {rows
        .filter(([, value]) => value || value === 0)
        .map(([name, value], index) => (
          <div key={index}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** The server's messages put commands between backticks. */
export const Prose = ({ children }: { children: string }) =>
  children.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));

interface NoteProps {
  tone?: "warn" | "info" | "bad" | "good";
  role?: "status" | "alert";
  children: ReactNode;
}

export function Note({ tone = "warn", role, children }: NoteProps) {
  const Glyph = tone === "warn" || tone === "bad" ? TriangleAlert : Info;
  return (
    <div className={`note ${tone}`} role={role}>
      <Glyph size={15} aria-hidden />
      <div>{typeof children === "string" ? <Prose>{children}</Prose> : children}</div>
    </div>
  );
}

export function NodeLink({ node, to }: { node: Pick<Node, "type" | "name">; to: Partial<View> }) {
  return (
    <Link className="node-link" to={to}>
      <Icon kind={node.type} small label={TYPES[node.type].label} />
      <span>{node.name}</span>
    </Link>
  );
}

export function StateOf({ node }: { node: Node }) {
  const { look, word } = standingOf(node);
  return (
    <span className="state">
      <i className={`dot ${look}`} />
      {word}
    </span>
  );
}

export function Code({ label, children }: { label: string; children: string }) {
  return (
    <pre className="code" role="group" aria-label={label} tabIndex={0}>
      {children}
    </pre>
  );
}

interface PanelProps {
  title: string;
  subtitle?: ReactNode;
  kind?: string;
  onClose?: () => void;
  /** Stays in sight below the title. */
  top?: ReactNode;
  /** Tells apart what is shown under one title, so that each part opens at its start. */
  part?: string;
  children: ReactNode;
}

/** So that tabs, bookmarks and the browser's history tell views apart. */
export function useTitle(title: string) {
  useEffect(() => {
    const before = document.title;
    document.title = `${title} · ${before}`;
    return () => void (document.title = before);
  }, [title]);
}

export function Panel({ title, subtitle, kind, onClose, top, part, children }: PanelProps) {
  useTitle(title);
  return (
    <aside className="panel" id="panel" aria-label="Details" tabIndex={-1}>
      <div className="panel-head">
        {kind && <Icon kind={kind} />}
        <div>
          <h2>{title}</h2>
          {subtitle && <div className="muted inline">{subtitle}</div>}
        </div>
        {onClose && (
          <button className="button quiet square" aria-label="Close" title="Close (Esc)" onClick={onClose}>
            <X size={16} />
          </button>
        )}
      </div>
      {top}
      <div key={part ?? title} className="panel-body" tabIndex={0} role="group" aria-label={title}>
        {children}
      </div>
    </aside>
  );
}
