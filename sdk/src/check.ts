import { AlbertError } from "./error.js";
import type { Effects, Tool } from "./tool.js";

const toolFields: (keyof Tool)[] = ["description", "schema", "effects", "timeout_seconds", "run", "lookup", "undo"];
const effectFields: (keyof Effects)[] = [
  "changes",
  "reads",
  "writes",
  "destinations",
  "recipient_arguments",
  "link_arguments",
  "stored_arguments",
  "outbox",
  "public_result",
  "trusted_result",
];

/** Albert sees the name only with tools, but it also names the key's file. */
export function checkApp(app: unknown): void {
  if (typeof app !== "string") throw new AlbertError('connect needs a name, such as { app: "dice" }');
  if (!/^[a-z][a-z0-9-]{0,19}$/.test(app)) {
    throw new AlbertError(
      `the app's name "${app}" must be 1 to 20 lower-case letters, digits or hyphens, starting with a letter`,
    );
  }
}

/** Finds the slips that Albert would refuse without being able to name the tool. */
export function checkTool(name: string, tool: Tool): void {
  if (typeof tool?.run !== "function") throw new AlbertError(`the tool "${name}" has no run function`);
  checkFields(`the tool "${name}"`, tool, toolFields);
  if (typeof tool.effects === "object") checkFields(`the effects object of "${name}"`, tool.effects, effectFields);
  if (Boolean(tool.effects?.stored_arguments?.length) !== (typeof tool.lookup === "function")) {
    throw new AlbertError(`the tool "${name}" needs both stored_arguments and a lookup function, or neither`);
  }
}

function checkFields(what: string, value: object | null, known: string[]): void {
  const stray = Object.keys(value ?? {}).find((field) => !known.includes(field));
  if (stray) throw new AlbertError(`${what} has the unknown field "${stray}"; it takes ${known.join(", ")}`);
}
