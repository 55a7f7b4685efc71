import { useInfiniteQuery } from "@tanstack/react-query";
import { Brain, Search } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client";
import { keyOf, useAction, useCall, useRoute } from "../api/queries";
import { type Memory, routes, type Trust } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { Field } from "../ui/Field";
import { Form } from "../ui/Form";
import { Empty, Loaded, Page } from "../ui/Page";
import { useSettled } from "../ui/settled";
import { MemoryCard } from "./MemoryCard";

const pageSize = 100;

export function MemoryPage() {
  const [typed, setTyped] = useState("");
  const [trust, setTrust] = useState<Trust | "">("");
  const query = useSettled(typed.trim());
  const download = useAction(exportAll);
  return (
    <Page
      title="Memory"
      lead="Your own words open each new conversation. Anything else is low-trust: it is only found by a search, and expires."
    >
      <Add />
      <search className="filters memory">
        <input
          type="search"
          aria-label="Search"
          placeholder="Search memories and conversations"
          value={typed}
          onChange={(e) => setTyped(e.target.value)}
        />
        {!query && (
          <select aria-label="Trust" value={trust} onChange={(e) => setTrust(e.target.value as Trust | "")}>
            <option value="">Any trust</option>
            <option value="high">High trust</option>
            <option value="low">Low trust</option>
          </select>
        )}
        <button type="button" disabled={download.isPending} onClick={() => download.mutate()}>
          Export
        </button>
      </search>
      <AdminProblem error={download.error} />
      {query ? <Found query={query} /> : <Listed trust={trust || undefined} />}
    </Page>
  );
}

const cards = (entries: Memory[]) => entries.map((entry) => <MemoryCard key={entry.id} entry={entry} />);

function Found({ query }: { query: string }) {
  const empty = (
    <Empty icon={Search} title="Nothing was found">
      Other words may do better.
    </Empty>
  );
  return (
    <Loaded query={useRoute(routes.searchMemory, { query })} empty={empty}>
      {cards}
    </Loaded>
  );
}

function Listed({ trust }: { trust?: Trust }) {
  const list = useInfiniteQuery({
    queryKey: keyOf(routes.listMemories, { trust }),
    queryFn: ({ pageParam, signal }) => call(routes.listMemories, { trust, after: pageParam, limit: pageSize }, signal),
    initialPageParam: "",
    getNextPageParam: (page: Memory[]) => page[pageSize - 1]?.id,
    select: (data) => data.pages.flat(),
  });
  const empty = (
    <Empty icon={Brain} title="No memories">
      Ask Albert to remember something, or add it above.
    </Empty>
  );
  return (
    <>
      <Loaded query={list} empty={empty}>
        {cards}
      </Loaded>
      {list.hasNextPage && (
        <button type="button" className="more" disabled={list.isFetching} onClick={() => list.fetchNextPage()}>
          Show more
        </button>
      )}
    </>
  );
}

function Add() {
  const [text, setText] = useState("");
  const [pending, setPending] = useState(false);
  const add = useCall(routes.addMemory);
  const submit = () => add.mutate({ text, pending }, { onSuccess: () => setText("") });
  return (
    <Form
      action={add}
      submit={submit}
      label="Remember"
      beside={
        <label className="check">
          <input type="checkbox" checked={pending} onChange={(e) => setPending(e.target.checked)} />
          Something to do later
        </label>
      }
    >
      <Field label="New memory" hint="It counts as your own words.">
        {(control) => <input {...control} required value={text} onChange={(e) => setText(e.target.value)} />}
      </Field>
    </Form>
  );
}

async function exportAll() {
  const limit = 1000;
  const entries: Memory[] = [];
  let page: Memory[];
  do {
    page = await call(routes.listMemories, { after: entries.at(-1)?.id, limit });
    entries.push(...page);
  } while (page.length === limit);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(entries, null, 2)], { type: "application/json" }));
  link.download = "memory.json";
  link.click();
  URL.revokeObjectURL(link.href);
}
