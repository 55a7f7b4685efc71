import { Search as SearchIcon } from "lucide-react";
import { useState } from "react";
import { callAndRestart } from "../api/client";
import { useAction, useRoute } from "../api/queries";
import { routes, type Search, type SearchProvider } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { AskFirst } from "../ui/AskFirst";
import { useDraft } from "../ui/draft";
import { Field } from "../ui/Field";
import { Form } from "../ui/Form";
import { Empty, Loaded, Page } from "../ui/Page";
import { Exact } from "../ui/Visible";

const names: Record<SearchProvider, string> = { searxng: "SearXNG", brave: "Brave Search" };

export function SearchPage() {
  return (
    <Page title="Search" lead="The agent sends queries to this provider without asking, and they may hold your data.">
      <Loaded query={useRoute(routes.getSearch, {})}>{(search) => <Current search={search} />}</Loaded>
      <Setup />
    </Page>
  );
}

function Current({ search }: { search: Search }) {
  const remove = useAction(() => callAndRestart(routes.removeSearch, {}));
  if (!search.provider)
    return (
      <Empty icon={SearchIcon} title="No search provider">
        The agent can read links, but cannot search for them.
      </Empty>
    );
  return (
    <div className="card padded stack">
      <div className="row">
        <div className="grow">
          <h2>{names[search.provider]}</h2>
          <Exact text={search.url ?? ""} />
        </div>
        <AskFirst
          label="Remove"
          sure="Remove for good"
          className="small"
          disabled={remove.isPending}
          onClick={() => remove.mutate()}
        />
      </div>
      <AdminProblem error={remove.error} />
    </div>
  );
}

function Setup() {
  const [draft, setDraft] = useDraft<{ provider: SearchProvider; url: string }>("search", {
    provider: "searxng",
    url: "",
  });
  const [key, setKey] = useState("");
  const { provider, url } = draft;
  const brave = provider === "brave";
  const save = useAction(() => callAndRestart(routes.setSearch, brave ? { provider, key: key.trim() } : draft));
  const submit = () => save.mutate(undefined, { onSuccess: () => setKey("") });
  return (
    <Form action={save} submit={submit} label="Save and restart">
      <h2>Choose a provider</h2>
      <div className="fields">
        <Field label="Provider">
          {(control) => (
            <select
              {...control}
              value={provider}
              onChange={(e) => setDraft({ url, provider: e.target.value as SearchProvider })}
            >
              {Object.entries(names).map(([value, name]) => (
                <option key={value} value={value}>
                  {name}
                </option>
              ))}
            </select>
          )}
        </Field>
        {brave ? (
          <Field key="key" label="API key" hint="Kept in the secret store.">
            {(control) => (
              <input
                {...control}
                type="password"
                autoComplete="new-password"
                required
                value={key}
                onChange={(e) => setKey(e.target.value)}
              />
            )}
          </Field>
        ) : (
          <Field key="url" label="Address" hint="Its search.formats must include json.">
            {(control) => (
              <input
                {...control}
                className="mono"
                required
                placeholder="http://localhost:8888"
                value={url}
                onChange={(e) => setDraft({ provider, url: e.target.value })}
              />
            )}
          </Field>
        )}
      </div>
    </Form>
  );
}
