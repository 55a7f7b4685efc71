import { useCallback, useRef, useState } from "react";

/** The end of the content, or the top of a card that must be read from its start. */
function furthest(scroller: HTMLElement) {
  const card = scroller.querySelector(".approval");
  if (!card) return scroller.scrollHeight;
  const below = card.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  return scroller.scrollTop + Math.max(below - 12, 0);
}

/** Keeps the end of growing content in view, unless the reader has scrolled up. */
export function useFollow() {
  const following = useRef(true);
  const box = useRef<HTMLElement>(null);
  const [behind, setBehind] = useState(false);
  const content = useCallback((element: HTMLElement | null) => {
    const scroller = element?.parentElement;
    if (!scroller) return;
    box.current = scroller;
    let lastTop = 0;
    const measure = () =>
      setBehind(!following.current && furthest(scroller) - scroller.scrollTop > scroller.clientHeight + 80);
    const growth = new ResizeObserver(() => {
      if (following.current) scroller.scrollTop = furthest(scroller);
      lastTop = scroller.scrollTop;
      measure();
    });
    scroller.onscroll = () => {
      const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 8;
      following.current = atEnd || (following.current && scroller.scrollTop >= lastTop);
      lastTop = scroller.scrollTop;
      measure();
    };
    // What the reader has just unfolded must stay where it is.
    scroller.onclick = ({ target }) => {
      if ((target as Element).closest("summary, .more")) following.current = false;
    };
    growth.observe(element);
    growth.observe(scroller);
    return () => growth.disconnect();
  }, []);
  const follow = () => {
    following.current = true;
    if (box.current) box.current.scrollTop = furthest(box.current);
  };
  return { content, follow, behind };
}
