import { useEffect, useRef, useState } from "react";

const charactersPerMillisecond = 50;

/** Follows growing text less often as it grows. Each change parses all of it, and Stop must stay quick. */
export function usePaced(text: string) {
  const [shown, setShown] = useState(text);
  const shownAt = useRef(0);
  useEffect(() => {
    const show = () => {
      shownAt.current = performance.now();
      setShown(text);
    };
    const timer = setTimeout(show, shownAt.current + text.length / charactersPerMillisecond - performance.now());
    return () => clearTimeout(timer);
  }, [text]);
  return shown;
}
