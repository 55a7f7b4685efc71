import { KeyRound } from "lucide-react";
import { type RefObject, type SyntheticEvent, useRef, useState } from "react";
import { useCall, useRoute } from "../api/queries";
import { routes, type Secret } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { AskFirst } from "../ui/AskFirst";
import { useDraft } from "../ui/draft";
import { Field } from "../ui/Field";
import { Notice } from "../ui/Notice";
import { Empty, Loaded, Page } from "../ui/Page";
import { Exact, spell } from "../ui/Visible";

/** Until hosts are typed, a secret keeps those that it has. */
type Draft = { name: string; hosts?: string };

const blank: Draft = { name: "" };

export function SecretsPage() {
  const [draft, setDraft] = useDraft("secret", blank);
  const valueBox = useRef<HTMLInputElement>(null);
  function replace(name: string) {
    setDraft({ name });
    valueBox.current?.focus();
  }
  const secrets = useRoute(routes.listSecrets, {});
  const empty = (
    <Empty icon={KeyRound} title="No secrets">
      Keys and tokens that you store here reach no model.
    </Empty>
  );
  return (
    <Page title="Secrets" lead="Write-only: a value can be replaced or removed, but never shown again.">
      <Loaded query={secrets} empty={empty}>
        {(all) => (
          <div className="card rows">
            {all.map((secret) => (
              <Row key={secret.id} secret={secret} replace={() => replace(secret.id)} />
            ))}
          </div>
        )}
      </Loaded>
      <NewSecret stored={secrets.data ?? []} draft={draft} setDraft={setDraft} valueBox={valueBox} />
    </Page>
  );
}

function Row({ secret, replace }: { secret: Secret; replace: () => void }) {
  const remove = useCall(routes.removeSecret);
  return (
    <div className="row">
      <KeyRound className="muted" />
      <div className="grow">
        <Exact text={secret.id} />
        <p>
          <small>
            {secret.hosts.length > 0 ? `Sent only to ${spell(secret.hosts.join(", "))}` : "Bound to no host"}
          </small>
        </p>
      </div>
      <button type="button" className="small" onClick={replace}>
        New value
      </button>
      <AskFirst
        label="Remove"
        sure="Remove for good"
        className="small"
        disabled={remove.isPending}
        onClick={() => remove.mutate({ id: secret.id })}
      />
      <AdminProblem error={remove.error} />
    </div>
  );
}

interface Form {
  stored: Secret[];
  draft: Draft;
  setDraft: (draft: Draft) => void;
  valueBox: RefObject<HTMLInputElement | null>;
}

function NewSecret({ stored, draft, setDraft, valueBox }: Form) {
  const [value, setValue] = useState("");
  const store = useCall(routes.setSecret);
  const name = draft.name.trim();
  const old = stored.find(({ id }) => id === name);
  const typedHosts = draft.hosts ?? old?.hosts.join(", ") ?? "";
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    const hosts = typedHosts.split(/[\s,]+/).filter(Boolean);
    store.mutate(
      { name, value: value.trim(), hosts },
      {
        onSuccess: () => {
          setDraft(blank);
          setValue("");
        },
      },
    );
  }
  return (
    <form className="card padded stack" autoComplete="off" onSubmit={submit}>
      <h2>Store a secret</h2>
      <div className="fields">
        <Field label="Name">
          {(control) => (
            <input
              {...control}
              className="mono"
              required
              value={draft.name}
              onChange={(e) => setDraft({ ...draft, name: e.target.value })}
            />
          )}
        </Field>
        <Field label="Value">
          {(control) => (
            <input
              {...control}
              ref={valueBox}
              type="password"
              autoComplete="new-password"
              required
              value={value}
              onChange={(e) => setValue(e.target.value)}
            />
          )}
        </Field>
      </div>
      <Field label="Hosts" hint="The only hosts that it may be sent to, with commas between them">
        {(control) => (
          <input
            {...control}
            className="mono"
            placeholder="api.example.com"
            value={typedHosts}
            onChange={(e) => setDraft({ ...draft, hosts: e.target.value })}
          />
        )}
      </Field>
      <AdminProblem error={store.error} />
      {store.isSuccess && !name && (
        <Notice tone="good" role="status">
          Stored.
        </Notice>
      )}
      <div className="row">
        <button type="submit" className="primary" disabled={store.isPending}>
          {old ? "Replace" : "Store"}
        </button>
      </div>
    </form>
  );
}
