import { FolderKey } from "lucide-react";
import type { SyntheticEvent } from "react";
import { useCall, useRoute } from "../api/queries";
import { type Grant, routes } from "../api/schema";
import { ConversationLink, useConversations } from "../chat/Conversations";
import { AdminProblem } from "../login/AdminProblem";
import { useDraft } from "../ui/draft";
import { Field } from "../ui/Field";
import { when } from "../ui/format";
import { Problem } from "../ui/Notice";
import { Empty, Loaded, Page } from "../ui/Page";
import { Exact, spell } from "../ui/Visible";

export function GrantsPage() {
  const empty = (
    <Empty icon={FolderKey} title="No grants in force">
      Albert can use only the folders in your settings.
    </Empty>
  );
  return (
    <Page title="Grants" lead="A grant opens one more folder or destination to one conversation, for an hour.">
      <Loaded query={useRoute(routes.listGrants, {}, { refetchInterval: 30_000 })} empty={empty}>
        {(grants) => (
          <div className="card rows">
            {grants.map((grant) => (
              <Row key={grant.id} grant={grant} />
            ))}
          </div>
        )}
      </Loaded>
      <NewGrant />
    </Page>
  );
}

function Row({ grant }: { grant: Grant }) {
  const access = grant.write ? "Read and change" : "Read only";
  const revoke = useCall(routes.revokeGrant);
  return (
    <div className="row">
      <div className="grow">
        <Exact text={grant.folder ?? grant.destination ?? ""} />
        <p>
          <small>
            {grant.tool ? `For ${spell(grant.tool)}` : access}, until {when(grant.expires)}
          </small>
        </p>
        <ConversationLink id={grant.conversation} />
      </div>
      <button
        type="button"
        className="small"
        disabled={revoke.isPending}
        onClick={() => revoke.mutate({ id: grant.id })}
      >
        Revoke
      </button>
      <Problem error={revoke.error} />
    </div>
  );
}

const blank = { conversation: "", folder: "", write: false };

function NewGrant() {
  const conversations = useConversations().data ?? [];
  const [draft, setDraft] = useDraft("grant", blank);
  const grant = useCall(routes.grantFolder);
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    grant.mutate({ ...draft, folder: draft.folder.trim() }, { onSuccess: () => setDraft(blank) });
  }
  if (conversations.length === 0) return null;
  return (
    <form className="card padded stack" onSubmit={submit}>
      <h2>Grant a folder</h2>
      <div className="fields">
        <Field label="Folder" hint="The whole path, starting with / or ~/">
          {(control) => (
            <input
              {...control}
              className="mono"
              required
              value={draft.folder}
              onChange={(e) => setDraft({ ...draft, folder: e.target.value })}
            />
          )}
        </Field>
        <Field label="Conversation">
          {(control) => (
            <select
              {...control}
              required
              value={draft.conversation}
              onChange={(e) => setDraft({ ...draft, conversation: e.target.value })}
            >
              <option value="">Choose one</option>
              {conversations.map(({ id, title }) => (
                <option key={id} value={id}>
                  {spell(title)}
                </option>
              ))}
            </select>
          )}
        </Field>
      </div>
      <label className="check">
        <input
          type="checkbox"
          checked={draft.write}
          onChange={(e) => setDraft({ ...draft, write: e.target.checked })}
        />{" "}
        Also allow changes
      </label>
      <AdminProblem error={grant.error} />
      <div className="row">
        <button type="submit" className="primary" disabled={grant.isPending}>
          Grant for an hour
        </button>
      </div>
    </form>
  );
}
