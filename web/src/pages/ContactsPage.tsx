import { Users } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client";
import { useAction, useCall, useRoute } from "../api/queries";
import { type Contact, routes, type TrustLevel } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { AskFirst } from "../ui/AskFirst";
import { Badge } from "../ui/Badge";
import { Field } from "../ui/Field";
import { count, plural, when } from "../ui/format";
import { Empty, Loaded, Page } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { useSettled } from "../ui/settled";
import { spell } from "../ui/Visible";
import { ContactForm } from "./ContactForm";
import { MailWatch } from "./MailWatch";

const levels: Record<TrustLevel, string> = { none: "No trust", known: "Known", trusted: "Trusted" };

export function ContactsPage() {
  const [query, setQuery] = useState("");
  const contacts = useRoute(routes.listContacts, { query: useSettled(query) });
  const empty = (
    <Empty icon={Users} title="No contacts">
      Add one below, or import a vCard file from your phone.
    </Empty>
  );
  return (
    <Page
      title="Contacts"
      lead="Only you set trust. Your reply policy covers known contacts; the mail watcher can also admit trusted ones."
    >
      <Field label="Search">
        {(control) => <input {...control} type="search" value={query} onChange={(e) => setQuery(e.target.value)} />}
      </Field>
      <Loaded query={contacts} empty={empty}>
        {(all) => (
          <div className="card rows">
            <Paged items={all} step={20}>
              {(contact) => <Row key={contact.id} contact={contact} />}
            </Paged>
          </div>
        )}
      </Loaded>
      <section className="card padded stack" aria-label="New contact">
        <h2>New contact</h2>
        <ContactForm />
        <Import />
      </section>
      <MailWatch />
    </Page>
  );
}

function Row({ contact }: { contact: Contact }) {
  const { id, profile } = contact;
  const [open, setOpen] = useState(false);
  const trust = useCall(routes.trustContact);
  return (
    <section className="stack" aria-label={spell(profile.name)}>
      <div className="row">
        <div className="grow">
          <strong>{spell(profile.name)}</strong> {profile.pending && <Badge word="pending" />}
          <p>
            <small>{spell([...(profile.addresses ?? []), ...(profile.phones ?? [])].join(" · "))}</small>
          </p>
        </div>
        <div>
          <select
            aria-label="Trust"
            value={contact.trust}
            disabled={trust.isPending}
            onChange={(e) => trust.mutate({ id, trust: e.target.value as TrustLevel })}
          >
            {Object.entries(levels).map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </select>
        </div>
        <button type="button" className="small" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Close" : "Open"}
        </button>
      </div>
      <AdminProblem error={trust.error} />
      {open && <Details contact={contact} close={() => setOpen(false)} />}
    </section>
  );
}

function Details({ contact, close }: { contact: Contact; close: () => void }) {
  const { id } = contact;
  const exchanges = useRoute(routes.getContact, { id }).data?.exchanges ?? [];
  const remove = useCall(routes.removeContact);
  return (
    <>
      {exchanges.map(({ time, summary }) => (
        <p key={time + summary}>
          <small>{when(time)}</small> <Badge word="untrusted" title="A model summed this mail up." /> {spell(summary)}
        </p>
      ))}
      <ContactForm contact={contact} onSaved={close}>
        <AskFirst
          label="Remove"
          sure="Remove with its exchanges"
          disabled={remove.isPending}
          onClick={() => remove.mutate({ id })}
        />
      </ContactForm>
      <AdminProblem error={remove.error} />
    </>
  );
}

/** Photos stay here: they would only make the request too large. */
const photos = /^PHOTO[;:].*(\r?\n[ \t].*)*/gim;

async function importFile(file: File) {
  const text = (await file.text()).replace(photos, "");
  if (text.includes("\ufffd")) throw new Error("This file is not UTF-8. `albert contacts import` can read it.");
  const read = await call(routes.readVCards, { text });
  const done = await call(routes.importContacts, { profiles: read.profiles });
  return { ...done, remarks: [...new Set([...(read.remarks ?? []), ...(done.remarks ?? [])])] };
}

function Import() {
  const { mutate, data: done, error } = useAction(importFile);
  return (
    <>
      <Field label="Or import a vCard file" hint="Imported contacts get no trust, and none that exists is changed.">
        {(control) => (
          <input
            {...control}
            type="file"
            accept=".vcf,.vcard,text/vcard"
            onChange={({ target }) => {
              const file = target.files?.[0];
              if (file) mutate(file);
              target.value = "";
            }}
          />
        )}
      </Field>
      <AdminProblem error={error} />
      {done && (
        <div role="status">
          <p>
            Added {plural(done.added, "contact")}; {count(done.present)} already there.
          </p>
          <Paged items={done.remarks} step={10}>
            {(remark) => <p key={remark}>{spell(remark)}</p>}
          </Paged>
        </div>
      )}
    </>
  );
}
