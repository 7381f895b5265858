import { SunMoon } from "lucide-react";
import type { Connection } from "../api/changes";
import { fresh, HOME } from "../model/view";
import { Link, Tabs } from "../widgets/Link";
import { useView } from "./navigation";
import { Search } from "./Search";
import { SkipLinks } from "./SkipLinks";
import { StatusMenu } from "./StatusMenu";
import { switchTheme } from "./theme";

export function Header({ connection, locked }: { connection: Connection; locked: boolean }) {
  const view = useView();
  const lineage = view.page === "" || view.page === "list";
  const base = lineage ? { sort: "" } : fresh(view);
  return (
    <header className="header">
      <SkipLinks />
      <Link className="brand" to={HOME}>
        <img src="./icon.svg" alt="" width={24} height={24} />
        <h1>Kafka Lineage</h1>
      </Link>
      {!locked && (
        <>
          <Tabs
            label="Views"
            className="views"
            tabs={[
              { name: "Graph", to: { ...base, page: "" }, current: lineage && view.page !== "list" },
              { name: "List", to: { ...base, page: "list" }, current: view.page === "list" },
              { name: "Teams", to: { ...fresh(view), page: "teams" }, current: view.page === "teams" },
              { name: "Events", to: { ...fresh(view), at: "", page: "events" }, current: view.page === "events" },
              { name: "Reports", to: { ...fresh(view), page: "reports" }, current: view.page === "reports" },
              { name: "Flink", to: { ...fresh(view), at: "", page: "flink" }, current: view.page === "flink" },
            ]}
          />
          <Search />
          <StatusMenu connection={connection} />
        </>
      )}
      <button
        className="button quiet square"
        aria-label="Switch theme"
        title="Switch between light and dark"
        onClick={switchTheme}
      >
        <SunMoon size={17} />
      </button>
    </header>
  );
}
