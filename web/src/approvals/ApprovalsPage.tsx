import { Hand } from "lucide-react";
import { useRoute } from "../api/queries";
import { routes } from "../api/schema";
import { ConversationLink } from "../chat/Conversations";
import { Empty, Loaded, Page } from "../ui/Page";
import { ApprovalCards } from "./ApprovalCard";

export function ApprovalsPage() {
  const approvals = useRoute(routes.listApprovals, {}, { refetchInterval: 2000 });
  const empty = (
    <Empty icon={Hand} title="Nothing waits for you">
      Albert works inside your folders without asking. It asks here before it goes further.
    </Empty>
  );
  return (
    <Page title="Approvals" lead="Each yes covers one call, exactly as it is shown.">
      <Loaded query={approvals} empty={empty}>
        {(cards) =>
          [...new Set(cards.map(({ conversation }) => conversation))].map((id) => (
            <div key={id} className="stack">
              <ConversationLink id={id} />
              <ApprovalCards cards={cards.filter(({ conversation }) => conversation === id)} />
            </div>
          ))
        }
      </Loaded>
    </Page>
  );
}
