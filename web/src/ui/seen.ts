import { useEffect, useState } from "react";

/** False just after a card appears or moves up its list, so that a double click cannot say yes to the next one unread. */
export function useSeen(place: number) {
  const [seenAt, setSeenAt] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setSeenAt(place), 600);
    return () => clearTimeout(timer);
  }, [place]);
  return seenAt === place;
}
