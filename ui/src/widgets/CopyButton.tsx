import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";

/** Browsers offer the clipboard only over HTTPS and on localhost. */
export function CopyButton({ label, text }: { label: string; text: string }) {
  const [outcome, setOutcome] = useState<"Copied" | "Select it and copy by hand">();
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(undefined), 4000);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      setOutcome("Select it and copy by hand");
    }
  };
  return (
    <button className="text-button inline" title={label} aria-live="polite" onClick={() => void copy()}>
      {outcome === "Copied" ? <Check size={14} aria-hidden /> : <Copy size={14} aria-hidden />} {outcome ?? "Copy"}
    </button>
  );
}
