import { nodePath, useApi } from "../api/queries";
import type { Details, Retirement } from "../api/types";
import { ForgetButton } from "../editing/Forget";
import { count, moment, plural } from "../model/format";
import { focusing, HOME } from "../model/view";
import { useView } from "../shell/navigation";
import { Facts, NodeLink, Section, StateOf } from "../widgets/parts";
import { Some } from "../widgets/Some";
import { Failed } from "../widgets/states";

export function Users({ retirement: { node, gate, refusals } }: { retirement: Retirement }) {
  const { at } = useView();
  const { data, error } = useApi<Details>(nodePath(node.id), { at, include: "internal,removed" }, { everyMs: 10_000 });
  const flowsOf = (user: string) =>
    [...(data?.inputs ?? []), ...(data?.outputs ?? [])].filter((link) => link.node.id === user);
  return (
    <Section tile title="Who uses it" aside={gate.users.length > 6 && <small>{count(gate.users.length)}</small>}>
      {!gate.users.length && <p className="muted">No reader or writer is known in this period.</p>}
      {error && gate.users.length > 0 && <Failed what="What each does with it may be missing." error={error} />}
      <Some items={gate.users} first={6}>
        {(user) => (
          <>
            <div className="spread">
              <NodeLink node={user} to={focusing(HOME, user)} />
              <span className="inline">
                <small>{user.owner}</small> <StateOf node={user} />
              </span>
            </div>
            {flowsOf(user.id).map(({ edge }) => {
              const writes = edge.source === user.id;
              return (
                <div className="spread indented" key={edge.id}>
                  <small>
                    {writes ? "Writes" : "Reads"}, {edge.last_seen ? `last ${moment(edge.last_seen)}` : "never seen"}
                  </small>
                  {!at && (
                    <ForgetButton
                      kind="edge"
                      id={edge.id}
                      name={writes ? `${user.name} → ${node.name}` : `${node.name} → ${user.name}`}
                    >
                      Forget…
                    </ForgetButton>
                  )}
                </div>
              );
            })}
          </>
        )}
      </Some>
      {refusals.length > 0 && (
        <Section title="Refused">
          <Some items={refusals} first={4}>
            {({ node: client, last_seen }) => (
              <div className="spread">
                <NodeLink node={client} to={focusing({ ...HOME, include: ["denied"] }, client)} />
                <small>{moment(last_seen)}</small>
              </div>
            )}
          </Some>
        </Section>
      )}
    </Section>
  );
}

/** What the cluster itself holds on the topic. */
export function InCluster({ retirement }: { retirement: Retirement }) {
  const { newest_record, last_write, never_written, groups, authorizer, acls, denied_since } = retirement;
  const listed = (items: [name: string, remark: string][]) =>
    items.length > 0 && (
      <Some items={items} first={3} className="plain">
        {([name, remark]) => (
          <>
            {name} <small>{remark}</small>
          </>
        )}
      </Some>
    );
  const positions = groups.map(({ group, last_commit, lag, members }): [string, string] => [
    group,
    [
      last_commit ? `committed ${moment(last_commit)}` : "no commit seen",
      lag !== null && `lag ${count(lag)}`,
      members !== null && plural(members, "member"),
    ]
      .filter(Boolean)
      .join(", "),
  ]);
  const rights = acls.map(({ principal, permission, operation, resource, pattern_type }): [string, string] => [
    principal,
    `${permission} ${operation} on ${resource}${pattern_type === "prefixed" ? " (prefix)" : ""}`,
  ]);
  return (
    <Section tile title="In the cluster">
      <Facts
        rows={[
          ["Last write", never_written ? "Never" : last_write ? moment(last_write) : "None seen"],
          ["Newest record", newest_record && `${moment(newest_record)}, when first polled`],
          ["Groups", listed(positions) || "None known"],
          ["ACLs", listed(rights) || (authorizer ? "None" : authorizer === null ? "Not known" : "No authorizer")],
          ["Denied since", denied_since && moment(denied_since)],
        ]}
      />
    </Section>
  );
}
