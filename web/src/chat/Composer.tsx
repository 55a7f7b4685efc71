import { ArrowUp, CircleStop, Paperclip, X } from "lucide-react";
import {
  type ClipboardEvent,
  type DragEvent,
  type KeyboardEvent,
  type SyntheticEvent,
  useEffect,
  useRef,
  useState,
} from "react";
import { call } from "../api/client";
import { useAction, useCall } from "../api/queries";
import { type Attachment, routes } from "../api/schema";
import { navigate } from "../shell/router";
import { useDraft } from "../ui/draft";
import { Problem } from "../ui/Notice";
import { spell } from "../ui/Visible";
import { readAttachment } from "./attachments";

interface Props {
  conversation: string;
  /** The turn under way, if any. */
  running?: string;
  suggestions?: string[];
  onSent: () => void;
}

export function Composer({ conversation, running, suggestions, onSent }: Props) {
  const [text, setText] = useDraft(`chat.${conversation}`, "");
  const [attachments, setAttachments] = useDraft<Attachment[]>(`attachments.${conversation}`, []);
  const [unreadable, setUnreadable] = useState<Error | null>(null);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const stop = useCall(routes.stopTurn);
  const send = useAction(async () => {
    const turn = await call(routes.startTurn, { conversation, text, attachments, wait: true });
    setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    setAttachments([]);
    setUnreadable(null);
    onSent();
    return turn;
  });
  const begun = !conversation && send.data?.conversation;
  useEffect(() => {
    if (begun) navigate(`/chat/${begun}`);
  }, [begun]);
  useEffect(() => box.current?.focus(), []);

  const ready = text.trim() !== "" && !running && !send.isPending;
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (ready) send.mutate();
  }
  function press(event: KeyboardEvent) {
    if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) submit(event);
  }
  async function attach(files: File[]) {
    setUnreadable(null);
    for (const file of files) {
      await readAttachment(file).then((read) => setAttachments((all) => [...all, read]), setUnreadable);
    }
  }
  function receive(event: DragEvent | ClipboardEvent, { files }: DataTransfer) {
    if (files.length > 0) event.preventDefault();
    void attach([...files]);
  }

  return (
    <div className="compose column">
      {suggestions && !text && (
        <div className="suggestions">
          {suggestions.map((suggestion) => (
            <button
              key={suggestion}
              type="button"
              onClick={() => {
                setText(suggestion);
                box.current?.focus();
              }}
            >
              {suggestion}
            </button>
          ))}
        </div>
      )}
      <Problem error={send.error ?? stop.error ?? unreadable} />
      <form className="composer" onSubmit={submit} onDrop={(event) => receive(event, event.dataTransfer)}>
        <Attached attachments={attachments} onChange={setAttachments} />
        <button
          type="button"
          className="quiet icon"
          aria-label="Attach text files"
          title="Attach text files"
          onClick={() => picker.current?.click()}
        >
          <Paperclip />
        </button>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            void attach([...(target.files ?? [])]);
            target.value = "";
          }}
        />
        <textarea
          ref={box}
          rows={1}
          aria-label="Message"
          placeholder="Message Albert"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={press}
          onPaste={(event) => receive(event, event.clipboardData)}
        />
        {running ? (
          <button key="stop" type="button" disabled={stop.isPending} onClick={() => stop.mutate({ id: running })}>
            <CircleStop /> Stop
          </button>
        ) : (
          <button key="send" type="submit" className="primary icon" aria-label="Send" disabled={!ready}>
            <ArrowUp />
          </button>
        )}
      </form>
    </div>
  );
}

function Attached({ attachments, onChange }: { attachments: Attachment[]; onChange: (left: Attachment[]) => void }) {
  if (attachments.length === 0) return null;
  return (
    <div className="row attached">
      {attachments.map(({ name }, at) => (
        <button
          key={at}
          type="button"
          className="chip"
          aria-label={`Remove ${spell(name)}`}
          onClick={() => onChange(attachments.toSpliced(at, 1))}
        >
          {spell(name)} <X />
        </button>
      ))}
    </div>
  );
}
