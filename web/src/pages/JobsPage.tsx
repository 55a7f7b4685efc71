import { CalendarClock } from "lucide-react";
import { useState } from "react";
import { useCall, useRoute } from "../api/queries";
import { type Job, type JobRun, type NewJob, type Reminder, routes } from "../api/schema";
import { ConversationLink } from "../chat/Conversations";
import { AdminProblem } from "../login/AdminProblem";
import { AskFirst } from "../ui/AskFirst";
import { Badge, Labels } from "../ui/Badge";
import { useDraft } from "../ui/draft";
import { Fact } from "../ui/Facts";
import { Fold } from "../ui/Fold";
import { plural, when, whenHere } from "../ui/format";
import { Notice, Problem } from "../ui/Notice";
import { Empty, Loaded, Page } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { Exact, spell } from "../ui/Visible";
import { AddJob, EditJob, type Edits } from "./JobForm";

const current = { refetchInterval: 5000 };

export function JobsPage() {
  const reminders = useRoute(routes.listReminders, {}, current).data ?? [];
  return (
    <Page title="Jobs" lead="Prompts that run on a schedule. Each may use only what it lists, and can ask for no more.">
      {reminders.length > 0 && (
        <section className="card rows" aria-label="Reminders">
          {reminders.map((reminder) => (
            <ReminderRow key={reminder.id} reminder={reminder} />
          ))}
        </section>
      )}
      <Loaded query={useRoute(routes.listJobs, {}, current)}>{(jobs) => <Jobs jobs={jobs} />}</Loaded>
      <AddJob />
    </Page>
  );
}

function Jobs({ jobs }: { jobs: Job[] }) {
  const cards = (system: boolean) =>
    jobs.filter((job) => !!job.system === system).map((job) => <Card key={job.name} job={job} />);
  const failing = jobs.filter((job) => job.system && job.last?.state === "failed").length;
  return (
    <>
      {jobs.every((job) => job.system) && (
        <Empty icon={CalendarClock} title="No jobs yet">
          Add one below, or ask the agent to suggest one.
        </Empty>
      )}
      {cards(false)}
      <Fold summary={`Albert's own housekeeping${failing ? ` (${failing} failing)` : ""}`}>
        <div className="stack">{cards(true)}</div>
      </Fold>
    </>
  );
}

function ReminderRow({ reminder }: { reminder: Reminder }) {
  const cancel = useCall(routes.cancelReminder);
  return (
    <div className="row">
      <div className="grow">
        <p className="wrap">{spell(reminder.text, "text")}</p>
        <small>Reminder for {whenHere(reminder.due)}</small>
      </div>
      <button
        type="button"
        className="small"
        disabled={cancel.isPending}
        onClick={() => cancel.mutate({ id: reminder.id })}
      >
        Cancel
      </button>
      <Problem error={cancel.error} />
    </div>
  );
}

function Card({ job }: { job: Job }) {
  const [showsRecord, setShowsRecord] = useState(false);
  const [edits, setEdits] = useDraft<Edits | null>(`job.${job.name}`, null);
  const run = useCall(routes.runJob);
  const toggle = useCall(job.paused ? routes.resumeJob : routes.pauseJob);
  const remove = useCall(routes.removeJob);
  const button = (label: string, action: typeof run | typeof toggle) => (
    <button type="button" disabled={action.isPending} onClick={() => action.mutate({ id: job.name })}>
      {label}
    </button>
  );
  if (edits && job.settings) return <EditJob job={job.settings} edits={edits} setEdits={setEdits} />;
  return (
    <article className="card" aria-label={job.name}>
      <div className="padded stack">
        <header className="row">
          <h2>
            <Exact text={job.name} />
          </h2>
          <Badge word={job.last?.state} title="Its last slot" />
          <Labels labels={job.labels ?? []} />
        </header>
        {job.paused && <Notice tone="warn">Paused. {job.paused}</Notice>}
        <dl className="facts">
          <Fact name="Schedule">{job.schedule}</Fact>
          {job.next && <Fact name="Next run">{whenHere(job.next)}</Fact>}
          {job.settings && <Terms job={job.settings} />}
          {job.suggested && <Fact name="Written by">the agent</Fact>}
        </dl>
        {showsRecord && <Runs name={job.name} />}
        <AdminProblem error={run.error ?? toggle.error ?? remove.error} />
      </div>
      <footer>
        <button type="button" aria-expanded={showsRecord} onClick={() => setShowsRecord(!showsRecord)}>
          Runs
        </button>
        {button("Run now", run)}
        {!job.system && (
          <button type="button" onClick={() => setEdits({})}>
            Edit
          </button>
        )}
        {!job.system && button(job.paused ? "Resume" : "Pause", toggle)}
        {!job.system && (
          <AskFirst
            label="Remove"
            sure="Remove it and its record"
            disabled={remove.isPending}
            onClick={() => remove.mutate({ id: job.name })}
          />
        )}
      </footer>
    </article>
  );
}

function Terms({ job }: { job: NewJob }) {
  const lists = {
    [job.send ? "Sends to" : "Fetches from"]: job.sites,
    Accounts: job.accounts,
    Recipients: job.recipients,
    Credentials: job.credentials,
  };
  const given = Object.entries(lists).flatMap(([name, list]) => (list ? [{ name, text: list.join(", ") }] : []));
  return (
    <>
      <Fact name="Prompt">
        <span className="wrap">{spell(job.prompt, "text")}</span>
      </Fact>
      {given.map(({ name, text }) => (
        <Fact key={name} name={name}>
          <Exact text={text} />
        </Fact>
      ))}
      {job.search && <Fact name="Web search">yes</Fact>}
      {given.length === 0 && !job.search && <Fact name="May use">no site, account, recipient or credential</Fact>}
      <Fact name="Results go to">{job.channel ?? "the paired phone, or else alerts"}</Fact>
    </>
  );
}

function Runs({ name }: { name: string }) {
  return (
    <Loaded query={useRoute(routes.listJobRuns, { id: name }, current)} empty={<p>It has not come due yet.</p>}>
      {(runs) => (
        <Paged items={runs} step={10}>
          {(run) => <Run key={run.slot + run.state} run={run} />}
        </Paged>
      )}
    </Loaded>
  );
}

function Run({ run }: { run: JobRun }) {
  return (
    <div className="row">
      <Badge word={run.state} />
      <span>{when(run.slot)}</span>
      {run.through && run.slots > 1 && <small>{`${plural(run.slots, "slot")}, up to ${when(run.through)}`}</small>}
      {run.reason && <small className="wrap">{spell(run.reason)}</small>}
      {run.conversation && <ConversationLink id={run.conversation} />}
    </div>
  );
}
