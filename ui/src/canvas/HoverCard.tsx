import { type MouseEvent, type ReactNode, useCallback, useRef, useState } from "react";

const DELAY_MS = 280;
const WIDTH = 300;
const TALLEST = 260;

export function useHover() {
  const [hovered, setHovered] = useState<{ id: string; rect: DOMRect }>();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const leave = useCallback(() => {
    clearTimeout(timer.current);
    setHovered(undefined);
  }, []);
  const enter = useCallback(({ currentTarget, clientX, clientY }: MouseEvent, { id }: { id: string }) => {
    const rect =
      currentTarget instanceof HTMLElement
        ? currentTarget.getBoundingClientRect()
        : new DOMRect(clientX, clientY - 4, 0, 8);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setHovered({ id, rect }), DELAY_MS);
  }, []);
  return { hovered, enter, leave };
}

export function HoverCard({ at, children }: { at: DOMRect; children: ReactNode }) {
  if (!children) return null;
  const left = Math.max(8, Math.min(at.left, innerWidth - WIDTH - 8));
  const side = at.bottom + TALLEST < innerHeight ? { top: at.bottom + 8 } : { bottom: innerHeight - at.top + 8 };
  return (
    <div className="hover-card" role="tooltip" style={{ left, width: WIDTH, ...side }}>
      {children}
    </div>
  );
}
