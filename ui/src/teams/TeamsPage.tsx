import { fresh } from "../model/view";
import { useView } from "../shell/navigation";
import { PastNotice } from "../time/past";
import { Tabs } from "../widgets/Link";
import { TeamMap } from "./TeamMap";
import { Unowned } from "./Unowned";

export function TeamsPage() {
  const view = useView();
  const unowned = view.tab === "unowned";
  const base = { ...fresh(view), page: "teams" };
  return (
    <>
      <Tabs
        label="Teams"
        className="tabs wide"
        tabs={[
          { name: "Who depends on whom", to: base, current: !unowned },
          { name: "Unowned", to: { ...base, tab: "unowned" }, current: unowned },
        ]}
      />
      <PastNotice />
      {unowned ? <Unowned /> : <TeamMap />}
    </>
  );
}
