import type { UseMutationResult } from "@tanstack/react-query";
import { AdminProblem } from "../login/AdminProblem";

interface Props {
  save: Pick<UseMutationResult, "error" | "isPending" | "isSuccess">;
  edited: boolean;
  valid?: boolean;
  discard: () => void;
}

/** The end of a form that changes a sealed file. */
export function SaveBar({ save, edited, valid = true, discard }: Props) {
  const idle = save.isSuccess ? "Saved, sealed and in force." : "Nothing to save.";
  const unsaved = save.isPending ? "Saving. Albert restarts once its running calls end." : "Not saved yet.";
  return (
    <div className="savebar stack">
      <AdminProblem error={save.error} />
      <div className="row">
        <small className="grow" role="status">
          {edited || save.isPending ? unsaved : idle}
        </small>
        <button type="button" disabled={!edited || save.isPending} onClick={discard}>
          Discard
        </button>
        <button type="submit" className="primary" disabled={!edited || !valid || save.isPending}>
          Save
        </button>
      </div>
    </div>
  );
}
