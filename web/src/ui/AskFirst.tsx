import { useState } from "react";
import { useSeen } from "./seen";

interface Props {
  label: string;
  /** The second button's words, which say what is lost. */
  sure: string;
  className?: string;
  disabled: boolean;
  onClick: () => void;
}

/** A button for what cannot be undone. It takes a second click, and not the one of a double click. */
export function AskFirst({ label, className = "", ...second }: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" className={className} disabled={second.disabled} onClick={() => setAsking(!asking)}>
        {asking ? "Keep" : label}
      </button>
      {asking && <Sure {...second} className={className} />}
    </>
  );
}

function Sure({ sure, className, disabled, onClick }: Omit<Props, "label">) {
  const seen = useSeen(0);
  return (
    <button type="button" className={`${className} danger`} disabled={disabled || !seen} onClick={onClick}>
      {sure}
    </button>
  );
}
