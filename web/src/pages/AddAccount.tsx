import { type SyntheticEvent, useState } from "react";
import { call, callAndRestart } from "../api/client";
import { useAction, useCall } from "../api/queries";
import { type Account, routes } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { useDraft } from "../ui/draft";
import { Field } from "../ui/Field";
import { Form } from "../ui/Form";
import { Notice } from "../ui/Notice";

/** Takes an address first, since the rest mostly follows from it. */
export function AddAccount() {
  const [address, setAddress] = useState("");
  const [settings, setSettings] = useDraft<Account | null>("account", null);
  const suggest = useCall(routes.suggestAccount);
  if (settings) return <Login account={settings} onChange={setSettings} />;
  function begin(auth: string) {
    suggest.mutate({ address, auth }, { onSuccess: setSettings });
  }
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    begin("password");
  }
  return (
    <form className="card padded stack" onSubmit={submit}>
      <h2>Add an account</h2>
      <Field label="Mail address" hint="Give one that is listed to change its settings or to sign in again">
        {(control) => <input {...control} required value={address} onChange={(e) => setAddress(e.target.value)} />}
      </Field>
      <AdminProblem error={suggest.error} />
      <div className="row">
        <button type="submit" className="primary" disabled={suggest.isPending}>
          Use a password
        </button>
        <button type="button" disabled={suggest.isPending || !address} onClick={() => begin("google")}>
          Sign in with Google
        </button>
      </div>
    </form>
  );
}

function Login({ account, onChange }: { account: Account; onChange: (next: Account | null) => void }) {
  const google = account.auth === "google";
  const [secret, setSecret] = useState("");
  const [consent, setConsent] = useState("");
  const add = useAction(async () => {
    if (!google) return callAndRestart(routes.addAccount, { account, secret });
    const { id, url } = await call(routes.beginAccountSignIn, { account, secret: secret.trim() });
    setConsent(url);
    return callAndRestart(routes.finishAccountSignIn, { id }).finally(() => setConsent(""));
  });
  const submit = () => add.mutate(undefined, { onSuccess: () => onChange(null) });
  const setting = (key: keyof Account, label: string, hint?: string) => (
    <Field label={label} hint={hint}>
      {(control) => (
        <input
          {...control}
          className="mono"
          value={account[key] ?? ""}
          onChange={(e) => onChange({ ...account, [key]: e.target.value.trim() })}
        />
      )}
    </Field>
  );
  return (
    <Form
      action={add}
      submit={submit}
      label={add.isPending ? "Logging in…" : "Log in and save"}
      beside={
        <button type="button" onClick={() => onChange(null)}>
          Back
        </button>
      }
    >
      <h2>Log in to {account.address}</h2>
      <div className="fields">
        {setting("id", "Short name")}
        {setting("username", "User name")}
      </div>
      <div className="fields">
        {setting("imap", "IMAP server", "Such as imap.example.com:993; empty for a calendar alone")}
        {setting("smtp", "SMTP server", "Such as smtp.example.com:465; empty to send nothing")}
      </div>
      {setting("caldav", "CalDAV URL", "Empty for no calendar")}
      {google && setting("client_id", "OAuth client ID", "Of a Desktop client of yours in the Google Cloud console")}
      <Field
        label={google ? "OAuth client secret" : "Password"}
        hint={google ? undefined : "Many providers want an app password"}
      >
        {(control) => (
          <input
            {...control}
            type="password"
            autoComplete="new-password"
            required={!google}
            value={secret}
            onChange={(e) => setSecret(e.target.value)}
          />
        )}
      </Field>
      {consent && (
        <Notice role="status">
          <a href={consent} target="_blank" rel="noreferrer">
            Agree at {new URL(consent).host}
          </a>
          , in a browser on the machine that Albert runs on. This page waits for you.
        </Notice>
      )}
    </Form>
  );
}
