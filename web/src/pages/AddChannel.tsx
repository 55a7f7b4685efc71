import { useState } from "react";
import { callAndRestart } from "../api/client";
import { useAction } from "../api/queries";
import { type Messenger, routes } from "../api/schema";
import { Field } from "../ui/Field";
import { Form } from "../ui/Form";
import { Notice } from "../ui/Notice";

export const messengers: Record<Messenger, string> = { telegram: "Telegram", whatsapp: "WhatsApp" };

const blank = { token: "", app_secret: "", phone_id: "", listen: "", webhook: "", server: "" };

type Input = { name: keyof typeof blank; label: string; hint: string; secret?: true; optional?: true };

const server: Input = { name: "server", label: "Server", hint: "Empty means the usual one.", optional: true };
const listen: Input = { name: "listen", label: "Listen at", hint: "Such as 127.0.0.1:8788, behind your TLS proxy." };

const inputs: Record<Messenger, Input[]> = {
  telegram: [
    { name: "token", label: "Bot token", hint: "From @BotFather. Kept in the secret store.", secret: true },
    server,
    { name: "webhook", label: "Webhook address", hint: "Leave this and the next empty to poll.", optional: true },
    { ...listen, optional: true },
  ],
  whatsapp: [
    { name: "token", label: "Access token", hint: "Kept in the secret store.", secret: true },
    { name: "app_secret", label: "App secret", hint: "It proves that a webhook is from Meta.", secret: true },
    { name: "phone_id", label: "Phone number id", hint: "From Meta's dashboard." },
    listen,
    server,
  ],
};

export function AddChannel() {
  const [messenger, setMessenger] = useState<Messenger>("telegram");
  const [values, setValues] = useState(blank);
  const [accept_terms, setAccepted] = useState(false);
  const { token, app_secret, ...settings } = values;
  const save = useAction(() =>
    callAndRestart(routes.addChannel, { settings: { messenger, ...settings }, token, app_secret, accept_terms }),
  );
  function choose(next: Messenger) {
    setMessenger(next);
    setValues(blank);
  }
  const submit = () => save.mutate(undefined, { onSuccess: () => setValues(blank) });
  return (
    <Form action={save} submit={submit} label="Save and restart">
      <h2>Add a messenger</h2>
      <div className="fields">
        <Field label="Messenger">
          {(control) => (
            <select {...control} value={messenger} onChange={(e) => choose(e.target.value as Messenger)}>
              {Object.entries(messengers).map(([value, name]) => (
                <option key={value} value={value}>
                  {name}
                </option>
              ))}
            </select>
          )}
        </Field>
        {inputs[messenger].map(({ name, label, hint, secret, optional }) => (
          <Field key={name} label={label} hint={hint}>
            {(control) => (
              <input
                {...control}
                type={secret ? "password" : "text"}
                autoComplete={secret ? "new-password" : "off"}
                required={!optional}
                value={values[name]}
                onChange={(e) => setValues({ ...values, [name]: e.target.value.trim() })}
              />
            )}
          </Field>
        ))}
      </div>
      {messenger === "whatsapp" && <Terms accepted={accept_terms} setAccepted={setAccepted} />}
      {save.data?.verify_token && (
        <Notice tone="good" role="status">
          In Meta's dashboard, set the webhook and subscribe to "messages". Its verify token is shown only now:{" "}
          <code>{save.data.verify_token}</code>
        </Notice>
      )}
    </Form>
  );
}

function Terms({ accepted, setAccepted }: { accepted: boolean; setAccepted: (accepted: boolean) => void }) {
  return (
    <>
      <Notice tone="warn">
        Since 15 January 2026 Meta's terms allow general AI assistants only where the law obliges it (in October 2026:
        the EEA, Brazil and Türkiye). Whether a personal one counts is not settled, and Meta may close the account.
        WhatsApp delivers only for 24 hours after your last message, so Albert holds reminders and reports until you
        write again. Meta may charge for each reply, and can read it.
      </Notice>
      <label className="check">
        <input type="checkbox" required checked={accepted} onChange={(e) => setAccepted(e.target.checked)} /> Add
        WhatsApp all the same
      </label>
    </>
  );
}
