import { useEffect, useState } from "react";
import { count } from "../model/format";
import type { PlacedCard } from "./drawing";

const SHOWN_MS = 6000;

/** Tells of new cards, as the view does not move to them. */
export function Arrivals({ cards, onShow }: { cards: PlacedCard[] | undefined; onShow: (id: string) => void }) {
  const [told, setTold] = useState<PlacedCard[]>();
  useEffect(() => {
    const timer = setTimeout(() => setTold(cards), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [cards]);
  const first = cards === told ? undefined : cards?.[0];
  return (
    <div className="arrivals" role="status">
      {first && (
        <button className="button" onClick={() => onShow(first.id)}>
          {cards!.length === 1 ? "1 node appeared" : `${count(cards!.length)} nodes appeared`} · Show
        </button>
      )}
    </div>
  );
}
