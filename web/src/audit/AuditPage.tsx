import { SearchX } from "lucide-react";
import { useState } from "react";
import type { AuditQuery } from "../api/schema";
import { useConversations } from "../chat/Conversations";
import { useDraft } from "../ui/draft";
import { count } from "../ui/format";
import { Problem } from "../ui/Notice";
import { Empty, Loaded, Page } from "../ui/Page";
import { useSettled } from "../ui/settled";
import { spell } from "../ui/Visible";
import { EntryRow } from "./EntryRow";
import { pageSize, useSearch } from "./search";
import { Verification } from "./Verification";

const kinds = [
  "call",
  "result",
  "approval",
  "change",
  "undo",
  "judge",
  "model",
  "turn",
  "grant",
  "alert",
  "secret",
  "config",
  "login",
];
const choices = {
  verdict: ["allow", "ask", "deny"],
  outcome: ["done", "failed", "denied", "pending", "proposed", "unknown"],
};

export function AuditPage() {
  const [filters, setFilters] = useDraft<AuditQuery>("audit", {});
  const settled = useSettled(filters);
  const conversations = useConversations().data;
  const control = (name: Exclude<keyof AuditQuery, "before" | "limit">) => ({
    "aria-label": `Filter by ${name}`,
    defaultValue: filters[name],
    onChange: ({ target }: { target: { value: string } }) => setFilters({ ...filters, [name]: target.value.trim() }),
  });
  return (
    <Page
      wide
      title="Audit log"
      lead="Every call, verdict, approval and model exchange, in a chain that shows any edit."
    >
      <Verification />
      <search className="filters">
        <input {...control("text")} type="search" placeholder="Search the summaries" />
        <input {...control("kind")} placeholder="Any kind" list="kinds" />
        <datalist id="kinds">
          {kinds.map((kind) => (
            <option key={kind} value={kind} />
          ))}
        </datalist>
        <input {...control("tool")} placeholder="Any tool" />
        {(["verdict", "outcome"] as const).map((name) => (
          <select key={name} {...control(name)}>
            <option value="">Any {name}</option>
            {choices[name].map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        ))}
        <select key={conversations?.length} {...control("conversation")}>
          <option value="">Any chat</option>
          {conversations?.map(({ id, title }) => (
            <option key={id} value={id}>
              {spell(title)}
            </option>
          ))}
        </select>
      </search>
      <Results key={JSON.stringify(settled)} filters={settled} />
    </Page>
  );
}

function Results({ filters }: { filters: AuditQuery }) {
  const [wanted, setWanted] = useState(pageSize);
  const search = useSearch(filters, wanted);
  const empty = !search.unread && (
    <Empty icon={SearchX} title="No entry matches">
      A search covers the line shown for each entry, not its detail. Try fewer words, or clear a filter.
    </Empty>
  );
  return (
    <Loaded query={search} empty={empty}>
      {(entries) => (
        <>
          {entries.length > 0 && (
            <div className="card audit">
              {entries.map((entry) => (
                <EntryRow key={entry.id} entry={entry} />
              ))}
            </div>
          )}
          <Problem error={search.error} />
          {search.searching && (
            <p className="loading" role="status">
              Searching the {count(search.unread)} older entries…
            </p>
          )}
          {!search.searching && search.unread > 0 && (
            <button type="button" className="more" onClick={() => setWanted(entries.length + pageSize)}>
              Show older entries
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}
