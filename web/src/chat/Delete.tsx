import { call } from "../api/client";
import { useAction } from "../api/queries";
import { routes } from "../api/schema";
import { navigate } from "../shell/router";
import { AskFirst } from "../ui/AskFirst";
import { Problem } from "../ui/Notice";

export function Delete({ id }: { id: string }) {
  const remove = useAction(async () => {
    await call(routes.deleteConversation, { id });
    navigate("/chat", "replace");
  });
  return (
    <>
      <AskFirst
        label="Delete"
        sure="Delete for good"
        className="small"
        disabled={remove.isPending}
        onClick={() => remove.mutate()}
      />
      <Problem error={remove.error} />
    </>
  );
}
