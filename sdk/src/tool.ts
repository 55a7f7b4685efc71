import type { DeclaredEffects, Found } from "./schema.js";

/** The most that any call of a tool does. The owner reads and confirms it. */
export type Effects = DeclaredEffects & Required<Pick<DeclaredEffects, "changes">>;

export interface ToolContext {
  /** Aborts when no one waits for the result any more. */
  signal: AbortSignal;
  /** Hands Albert what the tool's `undo` needs to take this call back. */
  keepUndo: (token: string) => void;
}

export interface Tool<Arguments = never> {
  description: string;
  /** The JSON Schema of the arguments. Albert checks each call against it. */
  schema: ObjectSchema;
  /** Without it, every call asks the owner. */
  effects?: Effects;
  /** How long a call may take: 60 by default, 600 at most. */
  timeout_seconds?: number;
  /** A string goes to the agent as it is, any other value as JSON. A throw fails the call. */
  run: (args: Arguments, context: ToolContext) => unknown;
  /** Says whom the `stored_arguments` reach. It runs before the call is allowed, so it must change and send nothing. */
  lookup?: (stored: Partial<Arguments>) => Found | Promise<Found>;
  /** Takes back the call that kept this token. A throw refuses. */
  undo?: (token: string) => unknown;
}

type ObjectSchema = { readonly type: "object"; readonly [keyword: string]: unknown };

/** Defines a tool whose arguments take their type from its schema. */
export function tool<const Schema extends ObjectSchema>(
  definition: Omit<Tool<FromSchema<Schema>>, "schema"> & { schema: Schema },
): Tool<FromSchema<Schema>> {
  return definition;
}

/** The type of the values that fit a schema. What it cannot tell is unknown. */
export type FromSchema<Schema> = Schema extends { enum: readonly (infer Value)[] }
  ? Value
  : Schema extends { type: readonly (infer Name)[] }
    ? OneOf<Omit<Schema, "type">, Name>
    : Schema extends { type: "array"; items: infer Item }
      ? FromSchema<Item>[]
      : Schema extends { type: "object"; properties: infer Properties }
        ? Fields<Properties, Schema extends { required: readonly (infer Name)[] } ? Name : never>
        : Schema extends { type: infer Name extends keyof Plain }
          ? Plain[Name]
          : unknown;

type OneOf<Rest, Name> = Name extends string ? FromSchema<Rest & { type: Name }> : never;

type Fields<Properties, Required> = {
  [Name in keyof Properties & Required]: FromSchema<Properties[Name]>;
} & {
  [Name in Exclude<keyof Properties, Required>]?: FromSchema<Properties[Name]>;
};

interface Plain {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
  array: unknown[];
  object: Record<string, unknown>;
}
