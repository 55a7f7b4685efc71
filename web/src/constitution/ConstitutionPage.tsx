import { keepPreviousData } from "@tanstack/react-query";
import { type SyntheticEvent, useEffect, useRef } from "react";
import { callAndRestart } from "../api/client";
import { useAction, useRoute } from "../api/queries";
import { routes } from "../api/schema";
import { Notice } from "../ui/Notice";
import { Loaded, Page } from "../ui/Page";
import { SaveBar } from "../ui/SaveBar";
import { useSettled } from "../ui/settled";
import { useConstitutionDraft } from "./draft";
import { Editor, selectLine } from "./Editor";
import { ReviewPanel } from "./ReviewPanel";

export function ConstitutionPage({ id }: { id: string }) {
  return (
    <Page
      wide
      title="Constitution"
      lead="The judge reads the plain text. Code enforces the shaded toml blocks. Albert can change neither."
    >
      <Loaded query={useRoute(routes.getConstitution, {})}>
        {({ text }) => <Form saved={text} atEnd={id === "end"} />}
      </Loaded>
    </Page>
  );
}

function Form({ saved, atEnd }: { saved: string; atEnd: boolean }) {
  const [draft, setDraft] = useConstitutionDraft();
  const text = draft?.text ?? saved;
  const settled = useSettled(text);
  const review = useRoute(
    routes.checkConstitution,
    { text: settled },
    { placeholderData: keepPreviousData, gcTime: 0 },
  );
  // Saving waits until the review on show is of this very text.
  const current = settled === text && review.isSuccess && !review.isPlaceholderData;
  const save = useAction(() => callAndRestart(routes.setConstitution, { text }));
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (atEnd) box.current?.scrollIntoView({ block: "end" });
  }, [atEnd]);
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    save.mutate(undefined, { onSuccess: () => setDraft(null) });
  }
  const stale = draft !== null && draft.base !== saved && text !== saved;
  const edit = (text: string) => setDraft(text === saved ? null : { base: draft?.base ?? saved, text });
  return (
    <form className="constitution" onSubmit={submit}>
      <Editor text={text} fault={review.data?.line} readOnly={save.isPending} box={box} onChange={edit} />
      <aside>
        <div className="stack review" aria-busy={!current}>
          {stale && (
            <Notice tone="warn">
              The constitution has changed since you began this draft. Saving replaces that change, as shown below.
            </Notice>
          )}
          <Loaded query={review}>
            {(data) => (
              <ReviewPanel review={data} stale={stale} goTo={(line) => box.current && selectLine(box.current, line)} />
            )}
          </Loaded>
          <small>Recent calls are replayed against the toml rules only. The judge is not asked.</small>
        </div>
        <SaveBar
          save={save}
          edited={text !== saved}
          valid={current && !review.data?.problem}
          discard={() => setDraft(null)}
        />
      </aside>
    </form>
  );
}
