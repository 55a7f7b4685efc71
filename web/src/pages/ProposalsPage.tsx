import { FileDiff } from "lucide-react";
import { useCall, useRoute } from "../api/queries";
import { type Proposal, routes } from "../api/schema";
import { ConversationLink } from "../chat/Conversations";
import { AdminProblem } from "../login/AdminProblem";
import { AskFirst } from "../ui/AskFirst";
import { DiffOf } from "../ui/Diff";
import { Files } from "../ui/Files";
import { plural, when } from "../ui/format";
import { Sentence } from "../ui/Notice";
import { Empty, Loaded, Page } from "../ui/Page";
import { Paged } from "../ui/Paged";
import { useSeen } from "../ui/seen";

export function ProposalsPage() {
  const empty = (
    <Empty icon={FileDiff} title="No proposals">
      A change outside your workspaces, or to a file that your machine runs by itself, waits here until you apply it.
    </Empty>
  );
  return (
    <Page title="Proposals" lead="Changes that Albert may not make alone. Nothing lands until you apply it.">
      <Loaded query={useRoute(routes.listProposals, {})} empty={empty}>
        {(proposals) => (
          <Paged items={proposals} step={10}>
            {(proposal, place) => <Card key={proposal.id} proposal={proposal} place={place} />}
          </Paged>
        )}
      </Loaded>
    </Page>
  );
}

function Card({ proposal, place }: { proposal: Proposal; place: number }) {
  const { id } = proposal;
  const apply = useCall(routes.applyProposal);
  const discard = useCall(routes.discardProposal);
  const read = useRoute(routes.showProposal, { id }).isSuccess;
  const busy = !useSeen(place) || apply.isPending || discard.isPending;
  return (
    <article className="card">
      <div className="padded stack">
        <header className="row">
          <h2>{plural(proposal.changed, "file")}</h2>
          <small>{when(proposal.time)}</small>
        </header>
        <ConversationLink id={proposal.conversation} />
        <p>
          <Sentence text={proposal.why} />
        </p>
        <Files files={proposal.files} changed={proposal.changed} />
        <DiffOf route={routes.showProposal} id={id} />
        <AdminProblem error={apply.error ?? discard.error} />
      </div>
      <footer>
        <small>
          {proposal.appliable
            ? "Once applied, it can be undone under Changes."
            : "It touches a hidden or sealed file, so it can only be read."}
        </small>
        <AskFirst label="Discard" sure="Discard for good" disabled={busy} onClick={() => discard.mutate({ id })} />
        {proposal.appliable && (
          <button type="button" className="primary" disabled={busy || !read} onClick={() => apply.mutate({ id })}>
            Apply
          </button>
        )}
      </footer>
    </article>
  );
}
