import { Pencil } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import { useCall } from "../api/queries";
import { type Conversation, routes } from "../api/schema";
import { Problem } from "../ui/Notice";
import { spell } from "../ui/Visible";
import { Delete } from "./Delete";
import { focusMessage } from "./focus";

export function Title({ conversation: { id, title } }: { conversation: Conversation }) {
  const [draft, setDraft] = useState<string>();
  const rename = useCall(routes.renameConversation);
  function close() {
    setDraft(undefined);
    focusMessage();
  }
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    rename.mutate({ id, title: draft ?? title }, { onSuccess: close });
  }
  if (draft === undefined) {
    return (
      <>
        <h1 className="clip">{spell(title, "prose")}</h1>
        <button
          type="button"
          className="quiet icon"
          aria-label="Rename or delete"
          title="Rename or delete"
          onClick={() => setDraft(title)}
        >
          <Pencil />
        </button>
      </>
    );
  }
  return (
    <form className="row" onSubmit={submit}>
      <input
        ref={selectAll}
        className="grow"
        aria-label="Title"
        required
        maxLength={200}
        value={draft}
        onChange={(event) => setDraft(event.target.value)}
        onKeyDown={({ key }) => key === "Escape" && close()}
      />
      <Delete id={id} />
      <Problem error={rename.error} />
    </form>
  );
}

function selectAll(input: HTMLInputElement | null) {
  input?.focus();
  input?.select();
}
