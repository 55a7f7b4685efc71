import { useStatus } from "../api/queries";
import type { File } from "../api/schema";
import { Badge } from "./Badge";
import { count } from "./format";
import { Paged } from "./Paged";
import { Exact } from "./Visible";

/** Shortens a path inside the first workspace, where the agent's relative paths start too. */
export function useShortPath() {
  const start = `${useStatus().data?.workspaces?.[0]}/`;
  return (path: string) => (path.startsWith(start) ? path.slice(start.length) : path);
}

export function Files({ files, changed }: { files: File[]; changed: number }) {
  const short = useShortPath();
  return (
    <div className="files">
      <Paged items={files} step={8}>
        {({ kind, from, path }) => (
          <div key={`${kind} ${path}`}>
            <Badge word={kind} />
            <span>
              {from && (
                <>
                  <Exact text={short(from)} /> →{" "}
                </>
              )}
              <Exact text={short(path)} />
            </span>
          </div>
        )}
      </Paged>
      {changed > files.length && <p className="muted">and {count(changed - files.length)} more</p>}
    </div>
  );
}
