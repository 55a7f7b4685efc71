import { type Error as Problem, type Route, routes } from "./schema";
import { dropLapsedToken, sessionToken } from "./session";

export const unreachable = 0;
const restarting = 503;
const restartPatience = 60_000;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const pause = (milliseconds: number) => new Promise((resume) => setTimeout(resume, milliseconds));

/** Posts to the page's own origin. A request that met a restart did nothing, so it is sent again. */
export async function post<In>(route: Route<In, unknown, boolean>, input: In, signal?: AbortSignal) {
  for (const end = Date.now() + restartPatience; ; await pause(150)) {
    const token = sessionToken();
    const response = await fetch(route.path, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify(input),
      credentials: "omit",
      signal,
    }).catch(() => {
      signal?.throwIfAborted();
      throw new ApiError(unreachable, "Albert is not answering. Start it with `albert open`, which opens a new tab.");
    });
    if (response.ok) return response;
    const problem: Problem = await response.json();
    if (response.status === 401 && route.access !== "anyone" && token === sessionToken()) dropLapsedToken();
    if (response.status !== restarting || Date.now() > end) throw new ApiError(response.status, problem.message);
  }
}

export async function call<In, Out>(route: Route<In, Out>, input: In, signal?: AbortSignal): Promise<Out> {
  return JSON.parse(await (await post(route, input, signal)).text(), keepDigits);
}

/** A card must show a long number as it was written, not as the nearest double. */
function keepDigits(_key: string, value: unknown, parsed?: { source?: string }) {
  const rounded = typeof value === "number" && !Number.isSafeInteger(value) && parsed?.source;
  return rounded ? (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(rounded) : value;
}

/** Calls a route that makes Albert restart, and waits until the change is in force. */
export async function callAndRestart<In, Out>(route: Route<In, Out>, input: In): Promise<Out> {
  const { started } = await call(routes.getStatus, {});
  const output = await call(route, input);
  while ((await call(routes.getStatus, {})).started === started) await pause(150);
  return output;
}
