import { type ReactNode, type SyntheticEvent, useState } from "react";
import { useCall } from "../api/queries";
import { type Contact, type Profile, routes } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { Field } from "../ui/Field";
import { listed } from "../ui/format";

const draftOf = (profile: Profile = { name: "" }) => ({
  name: profile.name,
  organization: profile.organization ?? "",
  birthday: profile.birthday ?? "",
  notes: profile.notes ?? "",
  addresses: profile.addresses?.join("\n") ?? "",
  phones: profile.phones?.join("\n") ?? "",
  pending: profile.pending?.join("\n") ?? "",
});

type Props = { contact?: Contact; onSaved?: () => void; children?: ReactNode };

/** Edits a contact, or with none adds one. Its children are further buttons. */
export function ContactForm({ contact, onSaved, children }: Props) {
  const [draft, setDraft] = useState(draftOf(contact?.profile));
  const save = useCall(routes.saveContact);
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    const lists = { addresses: listed(draft.addresses), phones: listed(draft.phones), pending: listed(draft.pending) };
    save.mutate(
      { id: contact?.id ?? "", profile: { ...draft, ...lists } },
      { onSuccess: onSaved ?? (() => setDraft(draftOf())) },
    );
  }
  const field = (Control: "input" | "textarea", key: keyof typeof draft, label: string, hint = "") => (
    <Field label={label} hint={hint}>
      {(control) => (
        <Control
          {...control}
          required={key === "name"}
          value={draft[key]}
          onChange={(e) => setDraft({ ...draft, [key]: e.target.value })}
        />
      )}
    </Field>
  );
  return (
    <form className="stack" autoComplete="off" onSubmit={submit}>
      <div className="fields">
        {field("input", "name", "Name")}
        {field("input", "organization", "Organization")}
        {field("input", "birthday", "Birthday")}
      </div>
      <div className="fields">
        {field("textarea", "addresses", "Mail addresses", "One a line. Each gets this contact's trust.")}
        {field("textarea", "phones", "Phone numbers", "One a line.")}
        {field("textarea", "pending", "Pending actions", "One a line.")}
      </div>
      {field("textarea", "notes", "Notes")}
      <AdminProblem error={save.error} />
      <div className="row">
        <button type="submit" className="primary" disabled={save.isPending}>
          {contact ? "Save" : "Add"}
        </button>
        {children}
      </div>
    </form>
  );
}
