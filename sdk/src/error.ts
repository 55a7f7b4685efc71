/** A request that Albert refused, or could not be reached for. */
export class AlbertError extends Error {
  override name = "AlbertError";
  /** The HTTP status of a refusal. It is missing if there was no answer. */
  readonly status: number | undefined;

  constructor(message: string, details: { status?: number; cause?: unknown } = {}) {
    super(message, details);
    this.status = details.status;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
