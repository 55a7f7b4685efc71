import { Mail } from "lucide-react";
import { callAndRestart } from "../api/client";
import { useAction, useRoute } from "../api/queries";
import { type Account, routes } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { AskFirst } from "../ui/AskFirst";
import { Empty, Loaded, Page } from "../ui/Page";
import { Exact, spell } from "../ui/Visible";
import { AddAccount } from "./AddAccount";
import { Calendars } from "./Calendars";

export function AccountsPage() {
  const accounts = useRoute(routes.listAccounts, {});
  const empty = (
    <Empty icon={Mail} title="No accounts">
      With an account, Albert can go through your mail and calendar, and send what you approve.
    </Empty>
  );
  return (
    <Page title="Accounts" lead="Mail and calendars. No model sees a password, and the agent sees no mail's body.">
      <Loaded query={accounts} empty={empty}>
        {(all) => (
          <div className="card rows">
            {all.map((account) => (
              <Row key={account.id} account={account} />
            ))}
          </div>
        )}
      </Loaded>
      {accounts.data?.some((account) => account.caldav) && <Calendars />}
      <AddAccount />
    </Page>
  );
}

function Row({ account }: { account: Account }) {
  const remove = useAction(() => callAndRestart(routes.removeAccount, { id: account.id }));
  const facts = [
    account.id,
    account.auth === "google" && "signed in at Google",
    account.imap,
    account.smtp,
    account.caldav,
  ];
  return (
    <div className="row">
      <Mail className="muted" />
      <div className="grow">
        <Exact text={account.address} />
        <p>
          <small>{spell(facts.filter(Boolean).join(" · "))}</small>
        </p>
      </div>
      <AskFirst
        label="Remove"
        sure="Remove with its credentials"
        className="small"
        disabled={remove.isPending}
        onClick={() => remove.mutate()}
      />
      <AdminProblem error={remove.error} />
    </div>
  );
}
