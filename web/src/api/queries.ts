import { QueryClient, type UseQueryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { call } from "./client";
import { type Route, routes } from "./schema";
import { useSessionToken } from "./session";

// Albert is on this machine, so being offline is no reason to wait.
export const cache = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always", gcTime: 0 } },
});

type Options<Out> = Omit<UseQueryOptions<Out>, "queryKey" | "queryFn">;

export const keyOf = <In>(route: Route<In, unknown>, input: In) => [route.path, input];

/** Reads a route, and keeps the answer current. */
export function useRoute<In, Out>(route: Route<In, Out>, input: NoInfer<In>, options?: Options<NoInfer<Out>>) {
  return useQuery({ queryKey: keyOf(route, input), queryFn: ({ signal }) => call(route, input, signal), ...options });
}

export const useStatus = () => useRoute(routes.getStatus, {}, { staleTime: 1000 });

export function refresh(...stale: { path: string }[]) {
  for (const { path } of stale) void cache.invalidateQueries({ queryKey: [path] });
}

/** Does something, then reads everything on the page again. A new login clears its error. */
export function useAction<In = void, Out = unknown>(run: (input: In) => Promise<Out>) {
  const action = useMutation({ mutationFn: run, onSettled: () => cache.invalidateQueries() });
  const { reset } = action;
  const token = useSessionToken();
  useEffect(() => {
    if (token) reset();
  }, [token, reset]);
  return action;
}

export const useCall = <In, Out>(route: Route<In, Out>) => useAction((input: In) => call(route, input));
