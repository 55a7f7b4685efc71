import type { SyntheticEvent } from "react";
import { callAndRestart } from "../api/client";
import { useAction, useRoute } from "../api/queries";
import { routes, type Settings } from "../api/schema";
import { useDraft } from "../ui/draft";
import { Field } from "../ui/Field";
import { listed } from "../ui/format";
import { Loaded, Page } from "../ui/Page";
import { SaveBar } from "../ui/SaveBar";

type Name = keyof Settings;
/** Only what the owner typed over, so that a change made elsewhere meanwhile is kept. */
type Edits = Partial<Record<Name, string>>;

const groups: Record<string, [name: Name, label: string, hint: string][]> = {
  Folders: [
    ["workspaces", "Workspaces", "Albert reads and changes these without asking. One folder a line."],
    ["references", "References", "Albert reads these, and can only propose changes."],
    [
      "hidden_patterns",
      "Hidden files",
      "Patterns such as *.kdbx, besides keys and .env files. No approval opens them.",
    ],
  ],
  Models: [
    ["model", "Agent", "Does the work. The judge stays as it is."],
    ["reporter_model", "Reporter", "Gives a second account of risky or failed turns."],
    ["context_tokens", "Context size", "The tokens that the agent's model takes at once."],
  ],
  Limits: [
    ["daily_tokens", "Tokens a day", "For all models together."],
    ["steps_per_turn", "Steps a turn", "Requests to the model."],
    ["undo_mb", "Room for undo (MB)", "Holds replaced files."],
  ],
  Time: [["time_zone", "Time zone", "For new jobs and reminders, such as Europe/Berlin. Empty takes the machine's."]],
};

const typed = (value: Settings[Name]) => (Array.isArray(value) ? value.join("\n") : String(value));

function withEdits(saved: Settings, edits: Edits): Settings {
  const parsed = Object.entries(edits).map(([name, text]) => {
    const old = saved[name as Name];
    if (Array.isArray(old)) return [name, listed(text)];
    return [name, typeof old === "number" ? Number(text) : text.trim()];
  });
  return { ...saved, ...Object.fromEntries(parsed) };
}

export function SettingsPage() {
  return (
    <Page title="Settings" lead="Saving seals the new settings and restarts Albert. Conversations carry on.">
      <Loaded query={useRoute(routes.getSettings, {})}>{(saved) => <Form saved={saved} />}</Loaded>
    </Page>
  );
}

function Form({ saved }: { saved: Settings }) {
  const [edits, setEdits] = useDraft<Edits>("settings", {});
  const next = withEdits(saved, edits);
  const save = useAction(() => callAndRestart(routes.setSettings, next));
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    save.mutate(undefined, { onSuccess: () => setEdits({}) });
  }
  return (
    <form className="stack loose" onSubmit={submit}>
      {Object.entries(groups).map(([heading, fields]) => (
        <section key={heading} className="card padded stack">
          <h2>{heading}</h2>
          <div className={heading === "Folders" ? "stack" : "fields"}>
            {fields.map(([name, label, hint]) => (
              <Field key={name} label={label} hint={hint}>
                {(control) => {
                  const props = {
                    ...control,
                    value: edits[name] ?? typed(saved[name]),
                    readOnly: save.isPending,
                    spellCheck: false,
                    onChange: (event: { target: { value: string } }) =>
                      setEdits({ ...edits, [name]: event.target.value }),
                  };
                  if (Array.isArray(saved[name])) return <textarea {...props} className="mono" />;
                  return typeof saved[name] === "number" ? (
                    <input {...props} type="number" min={0} required />
                  ) : (
                    <input {...props} />
                  );
                }}
              </Field>
            ))}
          </div>
        </section>
      ))}
      <SaveBar save={save} edited={JSON.stringify(next) !== JSON.stringify(saved)} discard={() => setEdits({})} />
    </form>
  );
}
