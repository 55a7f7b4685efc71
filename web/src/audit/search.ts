import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { call } from "../api/client";
import { keyOf } from "../api/queries";
import { type AuditQuery, routes } from "../api/schema";

export const pageSize = 50;

/** Searches back through the log until it has found enough. One request reads only so far, and may find nothing. */
export function useSearch(filters: AuditQuery, wanted: number) {
  const query = useInfiniteQuery({
    queryKey: keyOf(routes.searchAudit, filters),
    queryFn: ({ pageParam, signal }) =>
      call(routes.searchAudit, { ...filters, before: pageParam, limit: pageSize }, signal),
    initialPageParam: 0,
    getNextPageParam: ({ next }) => next || undefined,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const { data, error, refetch, hasNextPage, isFetching, fetchNextPage } = query;
  const entries = data?.pages.flatMap((page) => page.entries);
  const searching = hasNextPage && !error && (entries?.length ?? 0) < wanted;
  useEffect(() => {
    if (data && searching && !isFetching) void fetchNextPage();
  }, [data, searching, isFetching, fetchNextPage]);
  return { data: entries, error, refetch, searching, unread: data?.pages.at(-1)?.next ?? 0 };
}
