import { expect, test } from "vitest";
import { readDiff } from "../src/ui/unified";

test("content that looks like a header stays content", () => {
  const diff = [
    "--- /w/a",
    "+++ /w/a",
    "@@ -7,2 +7,2 @@",
    " same",
    "--- /w/safe",
    "+++ /w/safe",
    "new folder /w/b",
    "",
  ];
  expect(readDiff(diff.join("\n"))).toEqual([
    { kind: "file", text: "/w/a" },
    { kind: "same", text: "same", number: 7 },
    { kind: "removed", text: "-- /w/safe", number: 8 },
    { kind: "added", text: "++ /w/safe", number: 8 },
    { kind: "note", text: "new folder /w/b" },
  ]);
});
