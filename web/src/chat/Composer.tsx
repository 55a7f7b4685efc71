import { ArrowUp, CircleStop, Paperclip, X } from "lucide-react";
import {
  type ClipboardEvent,
  type DragEvent,
  type KeyboardEvent,
  type SetStateAction,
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
import { Notice, Problem } from "../ui/Notice";
import { spell } from "../ui/Visible";
import { readAttachment } from "./attachments";
import { focusMessage, messageBox } from "./focus";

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
  const [reading, setReading] = useState(0);
  // The turn that was still running when the owner last tried to send.
  const [earlyFor, setEarlyFor] = useState<string>();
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

  const ready = text.trim() !== "" && !running && !send.isPending && reading === 0;
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    setEarlyFor(running);
    if (ready) send.mutate();
  }
  function halt() {
    if (running) stop.mutate({ id: running });
    focusMessage();
  }
  function press(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter" && !event.shiftKey) submit(event);
    if (event.key === "Escape") halt();
  }
  function changeAttachments(next: SetStateAction<Attachment[]>) {
    if (send.isError) send.reset();
    setAttachments(next);
  }
  async function attach(files: File[]) {
    if (files.length === 0) return;
    if (send.isError) send.reset();
    setUnreadable(null);
    setReading((count) => count + 1);
    const refusals: string[] = [];
    for (const file of files) {
      await readAttachment(file).then(
        (read) => setAttachments((all) => [...all, read]),
        ({ message }: Error) => refusals.push(message),
      );
    }
    setReading((count) => count - 1);
    if (refusals.length > 0) setUnreadable(new Error(refusals.join("\n")));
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
      <Problem error={send.error ?? stop.error} />
      <Problem error={unreadable} />
      {reading > 0 && <small role="status">Reading the files…</small>}
      {running && earlyFor === running && (
        <Notice role="status">Not sent, since this turn has not ended. Answer its card, wait, or stop it first.</Notice>
      )}
      <form className="composer" onSubmit={submit} onDrop={(event) => receive(event, event.dataTransfer)}>
        <Attached attachments={attachments} onChange={changeAttachments} />
        <button
          type="button"
          className="quiet icon"
          aria-label="Attach files"
          title="Attach text, PDF, docx or xlsx files"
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
          id={messageBox}
          rows={1}
          aria-label="Message"
          placeholder="Message Albert"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={press}
          onPaste={(event) => receive(event, event.clipboardData)}
        />
        {running ? (
          <button key="stop" type="button" disabled={stop.isPending} title="Stop (Escape)" onClick={halt}>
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
