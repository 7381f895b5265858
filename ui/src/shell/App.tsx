import { WifiOff } from "lucide-react";
import { Component, type ReactNode, useEffect, useState } from "react";
import { useChanges } from "../api/changes";
import { isUnreachable, needsToken } from "../api/client";
import { useStatus } from "../api/queries";
import { Forgetting } from "../editing/Forget";
import { EventsPage } from "../events/EventsPage";
import { FlinkPage } from "../flink/FlinkPage";
import { LineagePage } from "../lineage/LineagePage";
import { selecting } from "../model/view";
import { ReportsPage } from "../reports/ReportsPage";
import { RetirePage } from "../retire/RetirePage";
import { TeamsPage } from "../teams/TeamsPage";
import { TokenPrompt } from "../widgets/states";
import { Header } from "./Header";
import { currentView, go, useView } from "./navigation";

const PAGES = new Map([
  ["reports", <ReportsPage />],
  ["teams", <TeamsPage />],
  ["events", <EventsPage />],
  ["retire", <RetirePage />],
  ["flink", <FlinkPage />],
]);

function closeOnEscape(event: KeyboardEvent) {
  if (event.key !== "Escape" || (event.target as Element).closest("input:not([type=range]), textarea, select, dialog"))
    return;
  const { node, record } = currentView();
  const wasInPanel = (event.target as Element).closest("#panel");
  go(record ? { record: "" } : { ...selecting(""), operator: "" });
  const card = document.querySelector<HTMLElement>(`.react-flow__node[data-id="${CSS.escape(node)}"]`);
  if (wasInPanel) card?.focus({ preventScroll: true });
}

export function App() {
  const view = useView();
  const [attempt, setAttempt] = useState(0);
  const stream = useChanges(attempt);
  const status = useStatus();
  // The stream of a server that hangs stays open.
  const connection = isUnreachable(status.error) ? "disconnected" : stream;
  const locked = needsToken(status.error);
  useEffect(() => {
    addEventListener("keydown", closeOnEscape);
    return () => removeEventListener("keydown", closeOnEscape);
  }, []);

  return (
    <Forgetting>
      <Header connection={connection} locked={locked} />
      <main tabIndex={-1}>
        {connection === "disconnected" && status.data && (
          <div className="banner bad" role="alert">
            <WifiOff size={15} aria-hidden />
            <strong>Disconnected.</strong> What you see may be out of date. Trying again; check that the server is
            running.
          </div>
        )}
        {locked ? (
          <TokenPrompt right="read" error={status.error!} onSaved={() => setAttempt(attempt + 1)} />
        ) : (
          <Boundary>{PAGES.get(view.page) ?? <LineagePage />}</Boundary>
        )}
      </main>
    </Forgetting>
  );
}

class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  state: { error?: unknown } = {};

  static getDerivedStateFromError = (error: unknown) => ({ error });

  render() {
    if (!this.state.error) return this.props.children;
    return (
      <div className="message bad" role="alert">
        <h2>The page failed</h2>
        <p>{String(this.state.error)}</p>
        <a className="button primary" href="./">
          Reload
        </a>
      </div>
    );
  }
}
