import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import { remove } from "../api/client";
import type { Forgotten } from "../api/types";
import { few } from "../model/format";
import { without } from "../model/view";
import { currentView, go } from "../shell/navigation";
import { Note } from "../widgets/parts";
import { WriteForm } from "./WriteForm";

interface Target {
  kind: "node" | "edge";
  id: string;
  name: string;
}

const Ask = createContext<(target: Target) => void>(() => {});

/** The dialog stands outside the page, as the panel that opens it goes with what is forgotten. */
export function Forgetting({ children }: { children: ReactNode }) {
  const [target, setTarget] = useState<Target>();
  return (
    <Ask value={setTarget}>
      {children}
      {target && <ForgetDialog target={target} onClose={() => setTarget(undefined)} />}
    </Ask>
  );
}

export function ForgetButton({ children, ...target }: Target & { children: ReactNode }) {
  const ask = use(Ask);
  return (
    <button className="text-button nowrap" title={`Forget ${target.name}`} onClick={() => ask(target)}>
      {children}
    </button>
  );
}

function ForgetDialog({ target: { kind, id, name }, onClose }: { target: Target; onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [forgotten, setForgotten] = useState<Forgotten>();
  useEffect(() => dialog.current!.showModal(), []);
  const close = () => dialog.current!.close();
  const forget = async () => {
    const answer = await remove<Forgotten>(`${kind}s/${encodeURIComponent(id)}`);
    go(without(currentView(), id), { replace: true });
    return answer;
  };
  return (
    <dialog ref={dialog} className="dialog" aria-labelledby="forget-title" onClose={onClose}>
      <h2 id="forget-title">{forgotten ? `Forgot ${name}` : `Forget ${name}?`}</h2>
      {forgotten ? (
        <div className="stack">
          <p>
            This is recorded as done by {forgotten.by}.
            {forgotten.topics.length > 0 &&
              ` For one whole period, the gate will not call these topics unused: ${few(forgotten.topics, 8)}.`}
          </p>
          {forgotten.notes.map((note) => (
            <Note key={note}>{note}</Note>
          ))}
          <div className="inline">
            <button className="button primary" autoFocus onClick={close}>
              Done
            </button>
          </div>
        </div>
      ) : (
        <WriteForm
          write={forget}
          onDone={setForgotten}
          failure="Nothing was forgotten."
          buttons={
            <>
              {/* First, so that it has the focus and a stray Enter does no harm. */}
              <button className="button" type="button" onClick={close}>
                Cancel
              </button>
              <button className="button danger">Forget</button>
            </>
          }
        >
          <p>
            This hides all that was seen so far of {kind === "node" ? "this node and its flows" : "this flow"}, for
            everyone, and cannot be undone. It is meant for mistakes and tests.
          </p>
          <p>Nothing in Kafka is changed. If it is seen again, it comes back.</p>
        </WriteForm>
      )}
    </dialog>
  );
}
