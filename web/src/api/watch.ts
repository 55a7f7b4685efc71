import { ApiError, pause, post, unreachable } from "./client";
import { type Event, routes } from "./schema";

/** Gives each event of a turn once, in order, however often the connection drops. */
export async function watchTurn(turn: string, signal: AbortSignal, receive: (events: Event[]) => void) {
  for (let after = 0; !signal.aborted; await pause(300)) {
    try {
      for await (const events of readEvents(await post(routes.watchTurn, { turn, after }, signal))) {
        receive(events);
        after = events.at(-1)?.id ?? after;
        if (events.at(-1)?.type === "done") return;
      }
    } catch (error) {
      if (error instanceof ApiError && error.status !== unreachable && error.status < 500) throw error;
    }
  }
}

/** Gives the whole events that each chunk completes. One that was cut off is left out. */
async function* readEvents(response: Response): AsyncGenerator<Event[]> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? "";
    yield lines.filter((line) => line.startsWith("data: ")).map((line) => JSON.parse(line.slice("data: ".length)));
  }
}
