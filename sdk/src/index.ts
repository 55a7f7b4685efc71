export { type Albert, type ConnectOptions, connect } from "./albert.js";
export type { Conversation, SendOptions } from "./conversation.js";
export { AlbertError } from "./error.js";
export type { Attachment, Found, Outcome, TurnState } from "./schema.js";
export { type Effects, type FromSchema, type Tool, type ToolContext, tool } from "./tool.js";
export type { Receipt, Turn, TurnEvent, TurnResult } from "./turn.js";
