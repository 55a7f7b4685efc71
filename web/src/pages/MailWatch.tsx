import { useState } from "react";
import { callAndRestart } from "../api/client";
import { useAction, useRoute } from "../api/queries";
import { type MailIntake, routes } from "../api/schema";
import { Badge } from "../ui/Badge";
import { Field } from "../ui/Field";
import { Form } from "../ui/Form";
import { listed, when } from "../ui/format";
import { Paged } from "../ui/Paged";
import { spell } from "../ui/Visible";

/** The mail watcher's settings for each account, and what it has seen. */
export function MailWatch() {
  const intakes = useRoute(routes.listMailIntakes, {}).data ?? [];
  const arrivals = useRoute(routes.listMailArrivals, {}).data ?? [];
  return (
    <>
      {intakes.map((intake) => (
        <Settings key={intake.account} intake={intake} />
      ))}
      {arrivals.length > 0 && (
        <div className="card rows">
          <Paged items={arrivals} step={10}>
            {({ turn, sender, subject, received, state, reason }) => (
              <div key={turn} className="row">
                <div className="grow">
                  {spell(subject)}
                  <p>
                    <small>{spell([when(received), sender, reason].filter(Boolean).join(" · "))}</small>
                  </p>
                </div>
                <Badge word={state} />
              </div>
            )}
          </Paged>
        </div>
      )}
    </>
  );
}

function Settings({ intake }: { intake: MailIntake }) {
  const { account } = intake;
  const [server, setServer] = useState(intake.server ?? "");
  const [senders, setSenders] = useState(intake.senders?.join("\n") ?? "");
  const [trusted, setTrusted] = useState(intake.trusted_contacts ?? false);
  const save = useAction(() =>
    callAndRestart(routes.setMailIntake, { account, server, senders: listed(senders), trusted_contacts: trusted }),
  );
  const submit = () => save.mutate();
  return (
    <Form action={save} submit={submit} label="Save and restart">
      <h2>
        Mail watcher for {account} <Badge word={intake.senders || intake.trusted_contacts ? "on" : "off"} />
      </h2>
      <p className="muted">Admitted mail starts a conversation that only reads. Its reply goes to you.</p>
      <div className="fields">
        <Field label="Server that checks senders" hint="The first word of a mail's topmost Authentication-Results.">
          {(control) => (
            <input {...control} className="mono" value={server} onChange={(e) => setServer(e.target.value)} />
          )}
        </Field>
        <Field label="Admit these addresses of yours" hint="One a line.">
          {(control) => <textarea {...control} value={senders} onChange={(e) => setSenders(e.target.value)} />}
        </Field>
      </div>
      <label className="check">
        <input type="checkbox" checked={trusted} onChange={(e) => setTrusted(e.target.checked)} /> Admit trusted
        contacts
      </label>
    </Form>
  );
}
