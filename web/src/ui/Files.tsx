import { useStatus } from "../api/queries";
import type { File, FileGroup } from "../api/schema";
import { Badge } from "./Badge";
import { Fold } from "./Fold";
import { count, plural } from "./format";
import { Paged } from "./Paged";
import { Exact } from "./Visible";

/** Shortens a path inside the first workspace, where the agent's relative paths start too. */
export function useShortPath() {
  const start = `${useStatus().data?.workspaces?.[0]}/`;
  return (path: string) => (path.startsWith(start) ? path.slice(start.length) : path);
}

/** Lists changed files, or sums them up by folder if there are many. */
export function Files({ files, groups, changed }: { files: File[]; groups?: FileGroup[]; changed: number }) {
  if (!groups) return <List files={files} more={changed - files.length} />;
  return (
    <>
      <List files={groups} more={0} />
      <Fold summary="Each file">
        <List files={files} more={changed - files.length} />
      </Fold>
    </>
  );
}

function List({ files, more }: { files: (File & { count?: number })[]; more: number }) {
  const short = useShortPath();
  return (
    <div className="files">
      <Paged items={files} step={8}>
        {({ kind, from, path, count = 1 }) => (
          <div key={`${kind} ${path}`}>
            <Badge word={kind} />
            <span>
              {count > 1 && `${plural(count, "file")} in `}
              {from && count === 1 && (
                <>
                  <Exact text={short(from)} /> →{" "}
                </>
              )}
              <Exact text={short(path)} />
            </span>
          </div>
        )}
      </Paged>
      {more > 0 && <p className="muted">and {count(more)} more</p>}
    </div>
  );
}
