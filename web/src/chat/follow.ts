import { useCallback, useRef } from "react";

/** Keeps the end of growing content in view, unless the reader has scrolled up. */
export function useFollow() {
  const following = useRef(true);
  const content = useCallback((element: HTMLElement | null) => {
    const scroller = element?.parentElement;
    if (!scroller) return;
    let lastTop = 0;
    const growth = new ResizeObserver(() => {
      if (following.current) scroller.scrollTop = scroller.scrollHeight;
    });
    const listening = new AbortController();
    scroller.addEventListener(
      "scroll",
      () => {
        const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 8;
        following.current = atEnd || (following.current && scroller.scrollTop >= lastTop);
        lastTop = scroller.scrollTop;
      },
      listening,
    );
    // What the reader has just unfolded must stay where it is.
    scroller.addEventListener(
      "click",
      ({ target }) => {
        if ((target as Element).closest("summary, .more")) following.current = false;
      },
      listening,
    );
    growth.observe(element);
    growth.observe(scroller);
    return () => {
      growth.disconnect();
      listening.abort();
    };
  }, []);
  const follow = () => {
    following.current = true;
  };
  return { content, follow };
}
