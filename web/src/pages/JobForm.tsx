import type { ChangeEvent } from "react";
import { useCall, useRoute } from "../api/queries";
import { type NewJob, routes } from "../api/schema";
import { useDraft } from "../ui/draft";
import { Field } from "../ui/Field";
import { Form } from "../ui/Form";

const texts = { name: "", cron: "", zone: "", prompt: "", channel: "" };
const lists = { sites: "", accounts: "", recipients: "", credentials: "" };
const counts = { attempts: "3", pause_after: "3" };
const blank = { ...texts, ...lists, ...counts, send: false, search: false };

type Draft = typeof blank;
/** The fields that the owner has touched. The others follow the job, which can be edited elsewhere. */
export type Edits = Partial<Draft>;
type Text = keyof typeof texts | keyof typeof lists | keyof typeof counts;

const words = (text: string) => text.split(/[\s,]+/).filter(Boolean);

const jobOf = (draft: Draft): NewJob => ({
  ...draft,
  name: draft.name.trim(),
  sites: words(draft.sites),
  accounts: words(draft.accounts),
  recipients: words(draft.recipients),
  credentials: words(draft.credentials),
  attempts: Number(draft.attempts),
  pause_after: Number(draft.pause_after),
});

const draftOf = (job: NewJob): Draft => ({
  ...blank,
  ...job,
  sites: job.sites?.join(", ") ?? "",
  accounts: job.accounts?.join(", ") ?? "",
  recipients: job.recipients?.join(", ") ?? "",
  credentials: job.credentials?.join(", ") ?? "",
  attempts: String(job.attempts ?? blank.attempts),
  pause_after: String(job.pause_after ?? blank.pause_after),
});

export function AddJob() {
  const [draft, setDraft] = useDraft("job", { ...blank, zone: Intl.DateTimeFormat().resolvedOptions().timeZone });
  const add = useCall(routes.addJob);
  const submit = () => add.mutate(jobOf(draft), { onSuccess: () => setDraft({ ...blank, zone: draft.zone }) });
  return (
    <Form action={add} submit={submit} label="Add the job">
      <h2>Add a job</h2>
      <Fields draft={draft} change={(edit) => setDraft({ ...draft, ...edit })} named={false} />
    </Form>
  );
}

export function EditJob(props: { job: NewJob; edits: Edits; setEdits: (next: Edits | null) => void }) {
  const { job, edits, setEdits } = props;
  const jobs = useRoute(routes.listJobs, {});
  const save = useCall(routes.editJob);
  const close = () => setEdits(null);
  // A save replaces every setting, so an old copy would give back a right that was just taken away.
  const submit = async () => {
    const latest = (await jobs.refetch()).data?.find(({ name }) => name === job.name)?.settings ?? job;
    save.mutate(jobOf({ ...draftOf(latest), ...edits }), { onSuccess: close });
  };
  const cancel = (
    <button type="button" onClick={close}>
      Cancel
    </button>
  );
  return (
    <Form action={save} submit={submit} label="Save the job" beside={cancel}>
      <h2>Edit {job.name}</h2>
      <Fields draft={{ ...draftOf(job), ...edits }} change={(edit) => setEdits({ ...edits, ...edit })} named />
    </Form>
  );
}

function Fields({ draft, change, named }: { draft: Draft; change: (edit: Edits) => void; named: boolean }) {
  const bound = (key: Text) => ({
    value: draft[key],
    onChange: (e: ChangeEvent<{ value: string }>) => change({ [key]: e.target.value }),
  });
  const line = (key: Text, label: string, hint: string, required = false) => (
    <Field label={label} hint={hint}>
      {(control) => <input {...control} {...bound(key)} className="mono" required={required} />}
    </Field>
  );
  const count = (key: keyof typeof counts, label: string, hint: string, max: number) => (
    <Field label={label} hint={hint}>
      {(control) => <input {...control} {...bound(key)} type="number" min={1} max={max} required />}
    </Field>
  );
  const check = (key: "send" | "search", label: string) => (
    <label className="check">
      <input type="checkbox" checked={draft[key]} onChange={(e) => change({ [key]: e.target.checked })} /> {label}
    </label>
  );
  return (
    <>
      <div className="fields">
        {!named && line("name", "Name", "Such as morning-briefing", true)}
        {line("cron", "Schedule", "Minute, hour, day, month, weekday: 30 7 * * mon-fri", true)}
        {line("zone", "Time zone", "Such as Europe/Berlin")}
        <Field label="Results go to">
          {(control) => (
            <select {...control} {...bound("channel")}>
              <option value="">The paired phone, or else alerts</option>
              <option value="telegram">Telegram</option>
              <option value="whatsapp">WhatsApp</option>
              <option value="alerts">Alerts</option>
            </select>
          )}
        </Field>
      </div>
      <Field label="Prompt">{(control) => <textarea {...control} {...bound("prompt")} rows={4} required />}</Field>
      <div className="fields">
        {line("sites", "Sites", "Hosts that it may fetch from, set apart by commas")}
        {line("accounts", "Accounts", "Mail and calendar accounts that it may open")}
        {line("recipients", "Recipients", "Addresses that it may write to")}
        {line("credentials", "Credentials", "Secrets for its commands, which may then send to their hosts")}
      </div>
      <div className="fields">
        {count("attempts", "Attempts", "For each slot, if its runs fail having only read", 10)}
        {count("pause_after", "Failure limit", "It is paused once this many slots in a row have failed", 1000)}
      </div>
      {check("send", "It may also send forms to its sites, and use commands and tools that reach them")}
      {check("search", "It may search the web")}
    </>
  );
}
