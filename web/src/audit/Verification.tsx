import { useRoute } from "../api/queries";
import { routes } from "../api/schema";
import { plural, when } from "../ui/format";
import { Notice, Problem, Sentence } from "../ui/Notice";

export function Verification() {
  // It reads the whole log, so it does not run at every glance.
  const { data, error, isFetching, refetch, dataUpdatedAt } = useRoute(
    routes.verifyAudit,
    {},
    { staleTime: 60_000, refetchOnWindowFocus: false },
  );
  if (error) return <Problem error={error} />;
  if (!data) return <Notice role="status">Checking the chain…</Notice>;
  return (
    <Notice tone={data.intact ? "good" : "bad"} role={data.intact ? "status" : "alert"}>
      <div className="row">
        <p className="grow">
          {data.intact ? (
            <>
              <strong>Intact.</strong> {plural(data.entries, "entry", "entries")} with no edit, gap or cut, as of{" "}
              {when(new Date(dataUpdatedAt).toISOString())}.
            </>
          ) : (
            <>
              <strong>The log has been changed.</strong> <Sentence text={data.problem ?? ""} />
            </>
          )}
        </p>
        <button type="button" className="small" disabled={isFetching} onClick={() => refetch()}>
          Verify again
        </button>
      </div>
    </Notice>
  );
}
