import { BookOpen } from "lucide-react";
import { useState } from "react";
import { callAndRestart } from "../api/client";
import { useAction, useCall, useRoute } from "../api/queries";
import { routes, type Skill } from "../api/schema";
import { AdminProblem } from "../login/AdminProblem";
import { AskFirst } from "../ui/AskFirst";
import { Fact } from "../ui/Facts";
import { Field } from "../ui/Field";
import { Fold } from "../ui/Fold";
import { Form } from "../ui/Form";
import { plural } from "../ui/format";
import { Empty, Loaded, Page } from "../ui/Page";
import { Review } from "../ui/Review";
import { Exact, spell } from "../ui/Visible";

export function SkillsPage() {
  const empty = (
    <Empty icon={BookOpen} title="No skill is installed">
      A skill is a folder with a SKILL.md in it.
    </Empty>
  );
  return (
    <Page title="Skills" lead="Instructions that the agent loads when they fit a task. A skill grants nothing.">
      <Loaded query={useRoute(routes.listSkills, {})} empty={empty}>
        {(skills) => skills.map((skill) => <Installed key={skill.hash} skill={skill} />)}
      </Loaded>
      <Install />
    </Page>
  );
}

function Installed({ skill }: { skill: Skill }) {
  const remove = useAction(() => callAndRestart(routes.removeSkill, { id: skill.name }));
  return (
    <article className="card padded stack" aria-label={skill.name}>
      <header className="row">
        <h2 className="grow">{skill.name}</h2>
        <AskFirst
          label="Remove"
          sure="Remove for good"
          className="small"
          disabled={remove.isPending}
          onClick={() => remove.mutate()}
        />
      </header>
      <p className="wrap">{spell(skill.description)}</p>
      <Fold summary="What is in it">
        <Pinned name={skill.name} />
      </Fold>
      <AdminProblem error={remove.error} />
    </article>
  );
}

function Pinned({ name }: { name: string }) {
  return <Loaded query={useRoute(routes.showSkill, { id: name })}>{(skill) => <Contents skill={skill} />}</Loaded>;
}

function Contents({ skill }: { skill: Skill }) {
  const files = (skill.files ?? []).map(
    (file) => `${spell(file.name)} (${plural(file.size, "byte")}${file.executable ? ", a program" : ""})`,
  );
  return (
    <dl className="facts">
      <Fact name="SKILL.md">
        <Exact text={(skill.text ?? "").replaceAll("\r\n", "\n")} as="text" />
      </Fact>
      <Fact name="Files">
        <Exact text={files.join("\n")} as="text" />
      </Fact>
      <Fact name="Hash">
        <Exact text={skill.hash} />
      </Fact>
    </dl>
  );
}

function Install() {
  const [folder, setFolder] = useState("");
  const inspect = useCall(routes.inspectSkill);
  const submit = () => inspect.mutate({ id: folder.trim() });
  const skill = inspect.data;
  if (skill)
    return (
      <Review
        title={`Install ${skill.name}?`}
        warnings={skill.warnings}
        save={() => callAndRestart(routes.confirmSkill, { id: skill.hash })}
        close={inspect.reset}
      >
        <Contents skill={skill} />
      </Review>
    );
  return (
    <Form action={inspect} submit={submit} label="Review">
      <h2>Install a skill</h2>
      <Field label="Folder" hint="Its full path. You see what is in it first, and nothing in it is run.">
        {(control) => (
          <input {...control} className="mono" required value={folder} onChange={(e) => setFolder(e.target.value)} />
        )}
      </Field>
    </Form>
  );
}
