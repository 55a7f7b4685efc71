// Checked by tsc alone: a tool's arguments get their type from its schema.
import { tool } from "../src/index.js";

export const typed = tool({
  description: "Book a table.",
  schema: {
    type: "object",
    properties: {
      guests: { type: "integer" },
      meal: { enum: ["lunch", "dinner"] },
      names: { type: "array", items: { type: "string" } },
      room: { type: ["string", "null"] },
      note: { type: "string" },
    },
    required: ["guests", "meal", "names"],
  },
  effects: { changes: "irreversible", destinations: ["example.com"] },
  run(booking) {
    booking satisfies { guests: number; meal: "lunch" | "dinner"; names: string[]; note?: string };
    booking.room satisfies string | null | undefined;
    // @ts-expect-error: a property that is not required may be missing.
    booking.note satisfies string;
    // @ts-expect-error: the schema has no such property.
    return booking.table;
  },
});

export const halfDeclared = tool({
  description: "Read the notes.",
  schema: { type: "object" },
  // @ts-expect-error: a declaration must say what changes.
  effects: { reads: ["notes"] },
  run: () => "",
});
