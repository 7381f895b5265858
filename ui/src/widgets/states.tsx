import { KeyRound, LoaderCircle, type LucideIcon, SearchX, TriangleAlert, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { isUnreachable, needsToken, statusOf } from "../api/client";
import { type Asked, awaitsToken, queryClient } from "../api/queries";
import { hasToken, type Right, saveToken } from "../api/tokens";
import { fullSentence } from "../model/format";
import { HOME } from "../model/view";
import { Link } from "./Link";
import { Note, Prose } from "./parts";

interface MessageProps {
  icon: LucideIcon;
  title: string;
  tone?: "bad" | "warn" | "wide";
  children?: ReactNode;
}

export function Message({ icon: Glyph, title, tone, children }: MessageProps) {
  return (
    <div className={`message ${tone ?? ""}`} role={tone === "bad" ? "alert" : "status"}>
      <span className="message-icon">
        <Glyph size={22} aria-hidden />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export const Loading = () => (
  <div className="message busy muted" role="status">
    <LoaderCircle size={22} aria-hidden /> Loading…
  </div>
);

const askAgain = () => void queryClient.invalidateQueries();

/** A failure beside what is still shown. `what` says what is missing for it. */
export function Failed({ what, error }: { what: string; error: Error }) {
  return (
    <Note role="status">
      <b>{what}</b> <Prose>{fullSentence(error.message)}</Prose>{" "}
      <button className="text-button" onClick={askAgain}>
        Try again
      </button>
    </Note>
  );
}

export function Failure({ error }: { error: Error }) {
  const status = statusOf(error);
  const retry = (
    <button className="button primary" onClick={askAgain}>
      Try again
    </button>
  );
  if (isUnreachable(error)) {
    return (
      <Message icon={Unplug} title="The server cannot be reached" tone="warn">
        <p>Check that it is running. This page keeps trying.</p>
        {retry}
      </Message>
    );
  }
  const mistaken = status !== undefined && status < 500;
  const title = status === 404 ? "Not found" : mistaken ? "This view cannot be shown" : "The server failed to answer";
  return (
    <Message icon={mistaken ? SearchX : TriangleAlert} title={title} tone="bad">
      <p>
        <Prose>{error.message}</Prose>
      </p>
      {!mistaken && <p>If this goes on, the server's log has the cause.</p>}
      <div className="inline">
        {!mistaken && retry}
        <Link className="button" to={HOME}>
          Start over
        </Link>
      </div>
    </Message>
  );
}

const TOKENS: Record<Right, { label: string; variable: string }> = {
  read: { label: "Token", variable: "LINEAGE_READ_TOKEN" },
  write: { label: "Write token", variable: "LINEAGE_WRITE_TOKEN" },
  records: { label: "Records token", variable: "LINEAGE_RECORDS_TOKEN" },
};

export function TokenField({ right }: { right: Right }) {
  return (
    <label className="field">
      {TOKENS[right].label}
      {/* A header can hold nothing else. */}
      <input name="token" type="password" required autoFocus autoComplete="off" pattern="\s*[ -~]+\s*" />
      <small>The server's {TOKENS[right].variable}. It is kept until this tab closes.</small>
    </label>
  );
}

export function TokenPrompt({ right, error, onSaved }: { right: Right; error: Error; onSaved?: () => void }) {
  const save = (form: FormData) => {
    saveToken(right, String(form.get("token")).trim());
    void queryClient.resetQueries({ predicate: awaitsToken });
    onSaved?.();
  };
  return (
    <Message icon={KeyRound} title={right === "read" ? "This server needs a token" : "Record values need a token"}>
      {right === "read" && statusOf(error) === 403 && <p>{fullSentence(error.message)}</p>}
      {hasToken(right) && (
        <p className="error" role="alert">
          That token was not accepted.
        </p>
      )}
      <form className="stack" action={save}>
        <TokenField right={right} />
        <button className="button primary">Continue</button>
      </form>
    </Message>
  );
}

interface AnsweredProps<T> {
  query: Asked<T>;
  /** The token to ask for, if the answer is refused. */
  right?: Right;
  children: (answer: T) => ReactNode;
}

/** Shows an answer, or why there is none. One that is on screen stays, below the failure to renew it. */
export function Answered<T>({ query: { data, error, outdated }, right, children }: AnsweredProps<T>) {
  if (error && right && needsToken(error)) return <TokenPrompt right={right} error={error} />;
  if (data === undefined) return error ? <Failure error={error} /> : <Loading />;
  return (
    <>
      {error && (
        <Failed what={outdated ? "This is still the view before." : "This may be out of date."} error={error} />
      )}
      {children(data)}
    </>
  );
}
