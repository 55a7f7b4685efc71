import { Hand } from "lucide-react";
import { useRoute } from "../api/queries";
import { routes } from "../api/schema";
import { ConversationLink } from "../chat/Conversations";
import { Empty, Loaded, Page } from "../ui/Page";
import { ApprovalCard } from "./ApprovalCard";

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
          cards.map((card, place) => (
            <div key={card.id} className="stack">
              {card.conversation !== cards[place - 1]?.conversation && <ConversationLink id={card.conversation} />}
              <ApprovalCard card={card} place={place} />
            </div>
          ))
        }
      </Loaded>
    </Page>
  );
}
