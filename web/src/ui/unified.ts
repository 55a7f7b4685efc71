export interface DiffLine {
  kind: "file" | "note" | "hunk" | "added" | "removed" | "same";
  text: string;
  number?: number;
}

/** Reads a unified diff. It counts each hunk's lines, so that content cannot pass for a file's header. */
export function readDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  const next = { old: 0, new: 0 };
  const end = { old: 0, new: 0 };
  let oldName = "";
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    const inHunk = next.old < end.old || next.new < end.new;
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line);
    if (inHunk && line[0] === "+") lines.push({ kind: "added", text: line.slice(1), number: next.new++ });
    else if (inHunk && line[0] === "-") lines.push({ kind: "removed", text: line.slice(1), number: next.old++ });
    else if (inHunk && line[0] === " ") {
      next.old++;
      lines.push({ kind: "same", text: line.slice(1), number: next.new++ });
    } else if (hunk) {
      [next.old, next.new] = [Number(hunk[1]), Number(hunk[3])];
      [end.old, end.new] = [next.old + Number(hunk[2] ?? 1), next.new + Number(hunk[4] ?? 1)];
      if (lines.at(-1)?.kind !== "file") lines.push({ kind: "hunk", text: "⋯" });
    } else if (line.startsWith("--- ")) oldName = line.slice(4);
    else if (line.startsWith("+++ ")) lines.push({ kind: "file", text: fileTitle(oldName, line.slice(4)) });
    else lines.push({ kind: "note", text: line });
  }
  return lines;
}

function fileTitle(oldName: string, newName: string) {
  if (newName === "/dev/null") return `${oldName} (deleted)`;
  return oldName === "/dev/null" ? `${newName} (new)` : newName;
}
