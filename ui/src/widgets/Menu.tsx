import { type ReactNode, useEffect, useRef, useState } from "react";

interface Props {
  label: string;
  button: ReactNode;
  className?: string;
  /** Where it opens, from the button. */
  side?: "below" | "below end" | "above";
  children: ReactNode;
}

/** A button that opens a sheet. Its children are mounted only while it is open. */
export function Menu({ label, button, className = "button", side = "below", children }: Props) {
  const [open, setOpen] = useState(false);
  const whole = useRef<HTMLDivElement>(null);
  const opener = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (!open) return;
    const stop = new AbortController();
    const leave = (event: Event) => whole.current?.contains(event.target as Node) || setOpen(false);
    const escape = (event: KeyboardEvent) => {
      if (event.key !== "Escape") return;
      event.stopPropagation();
      setOpen(false);
      opener.current?.focus();
    };
    const options = { capture: true, signal: stop.signal };
    addEventListener("pointerdown", leave, options);
    addEventListener("focusin", leave, options);
    addEventListener("keydown", escape, options);
    return () => stop.abort();
  }, [open]);
  return (
    <div className="menu" ref={whole}>
      <button ref={opener} className={className} title={label} aria-expanded={open} onClick={() => setOpen(!open)}>
        {button}
      </button>
      {open && (
        <div className={`sheet ${side}`} role="group" aria-label={label} tabIndex={0}>
          {children}
        </div>
      )}
    </div>
  );
}
