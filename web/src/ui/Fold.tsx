import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

/** A disclosure whose content is neither fetched nor drawn until it opens. */
export function Fold({
  summary,
  className = "",
  children,
}: {
  summary: ReactNode;
  className?: string;
  children: ReactNode;
}) {
  const [open, setOpen] = useState(false);
  return (
    <details className={`fold ${className}`} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight className="chevron" />
        {summary}
      </summary>
      {open && <div className="stack">{children}</div>}
    </details>
  );
}
