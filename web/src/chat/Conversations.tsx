import { keepPreviousData } from "@tanstack/react-query";
import { MessageCircle, Plus } from "lucide-react";
import { useState } from "react";
import { useRoute } from "../api/queries";
import { type Conversation, routes } from "../api/schema";
import { Link } from "../shell/router";
import { when } from "../ui/format";
import { Loaded } from "../ui/Page";
import { useSettled } from "../ui/settled";
import { spell } from "../ui/Visible";

const step = 100;

export function useConversations(offset = 0) {
  return useRoute(
    routes.listConversations,
    { offset, limit: step },
    { staleTime: 2000, placeholderData: keepPreviousData },
  );
}

export function Conversations({ current, open }: { current: string; open: boolean }) {
  const [words, setWords] = useState("");
  const sought = useSettled(words).trim();
  return (
    <nav className="conversations" aria-label="Conversations" data-open={open}>
      <Link to="/chat" className="button">
        <Plus /> New conversation
      </Link>
      <input
        type="search"
        aria-label="Find a conversation"
        placeholder="Find by title"
        value={words}
        onChange={(event) => setWords(event.target.value)}
      />
      {sought ? <Found current={current} text={sought} /> : <Listed current={current} offset={0} />}
    </nav>
  );
}

function Entries({ conversations, current }: { conversations: Conversation[]; current: string }) {
  return conversations.map(({ id, title, updated, channel }) => (
    <Link key={id} to={`/chat/${id}`} className="entry" aria-current={id === current ? "page" : undefined}>
      <span className="clip">{spell(title, "prose") || "Untitled"}</span>
      <small>
        {when(updated)}
        {channel !== "web" && ` · ${channel}`}
      </small>
    </Link>
  ));
}

function Found({ current, text }: { current: string; text: string }) {
  const found = useRoute(routes.findConversations, { text }, { placeholderData: keepPreviousData });
  return (
    <Loaded query={found} empty={<small>No title holds these words.</small>}>
      {(conversations) => <Entries conversations={conversations} current={current} />}
    </Loaded>
  );
}

function Listed({ current, offset }: { current: string; offset: number }) {
  const [older, setOlder] = useState(false);
  const empty = offset === 0 && <small>Your conversations will be listed here.</small>;
  return (
    <Loaded query={useConversations(offset)} empty={empty}>
      {(conversations) => (
        <>
          <Entries conversations={conversations} current={current} />
          {older && <Listed current={current} offset={offset + step} />}
          {!older && conversations.length === step && (
            <button type="button" className="more" onClick={() => setOlder(true)}>
              Show older
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}

/** Leads to a conversation, under its title if it is a recent one. */
export function ConversationLink({ id }: { id?: string }) {
  const title = useConversations().data?.find((conversation) => conversation.id === id)?.title;
  if (!id) return null;
  return (
    <Link to={`/chat/${id}`} className="origin">
      <MessageCircle /> <span className="clip">{spell(title || "Open the conversation", "prose")}</span>
    </Link>
  );
}
