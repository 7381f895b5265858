import { useReactFlow, useViewportStore } from "@xyflow/react";
import { type RefObject, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { boundsOf, type Box, middleOf } from "../layout/geometry";
import { type Drawing, settled } from "./drawing";
import { framing, inPlace, isInSight, LEAST_ZOOM, READABLE_ZOOM } from "./viewport";

const DOUBLE_CLICK_MS = 350;

const glide = () => ({
  duration: matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 220,
  interpolate: "linear" as const,
});

/** The view moves when the user asks for another picture or chooses a card that is out of sight, and never else. */
export function useCamera(
  drawing: Drawing | undefined,
  frame: RefObject<HTMLElement | null>,
  anchor: string,
  chosen: string,
) {
  const flow = useReactFlow();
  const ready = flow.viewportInitialized;
  const screen = () => ({ width: frame.current!.clientWidth, height: frame.current!.clientHeight });
  const boxOf = (id: string) => drawing?.cards.find((card) => card.id === id)?.box;

  const show = (box: Box | undefined) => {
    if (!drawing || !box || isInSight(box, flow.getViewport(), screen())) return;
    void flow.setViewport(framing(drawing.bounds, screen(), Math.min(flow.getZoom(), READABLE_ZOOM), box), glide());
  };

  const previous = useRef<Drawing>(undefined);
  const open = useEffectEvent(() => {
    if (!drawing) return;
    const before = previous.current?.subject === drawing.subject ? settled(previous.current) : undefined;
    const kept = before && inPlace(before.cards, drawing.cards, flow.getViewport());
    if (kept) {
      const { came, viewport } = kept;
      const visible = isInSight({ ...middleOf(came), width: 0, height: 0 }, viewport, screen());
      return void flow.setViewport(visible ? viewport : framing(drawing.bounds, screen(), viewport.zoom, came));
    }
    const start = boxOf(chosen) ?? boxOf(anchor) ?? drawing.cards[0]?.box;
    void flow.setViewport(framing(drawing.bounds, screen(), READABLE_ZOOM, start));
  });
  useLayoutEffect(() => open(), [drawing?.key, ready]);
  useLayoutEffect(() => void (previous.current = drawing), [drawing]);

  // The panel that opens may cover the chosen card, or its neighbours.
  const follow = useEffectEvent(() => {
    const touching = drawing?.lines.filter(({ id, source, target }) => [id, source, target].includes(chosen)) ?? [];
    const around = boundsOf(
      touching.flatMap(({ source, target }) => [boxOf(source) ?? [], boxOf(target) ?? []].flat()),
    );
    const fits = around.width * READABLE_ZOOM < screen().width && around.height * READABLE_ZOOM < screen().height;
    show(touching.length && fits ? around : boxOf(chosen));
  });
  useEffect(() => {
    const timer = setTimeout(() => follow(), DOUBLE_CLICK_MS);
    return () => clearTimeout(timer);
  }, [chosen]);

  // A banner that comes or goes above the canvas must not push the picture about.
  const shift = useEffectEvent((by: number) => {
    const viewport = flow.getViewport();
    void flow.setViewport({ ...viewport, y: viewport.y - by });
  });
  useLayoutEffect(() => {
    const element = frame.current!;
    let { top } = element.getBoundingClientRect();
    const observer = new ResizeObserver(() => {
      const by = element.getBoundingClientRect().top - top;
      top += by;
      if (by) shift(by);
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, [frame, drawing?.key]);

  const width = useViewportStore((state) => state.width);
  const height = useViewportStore((state) => state.height);
  const overflows = useViewportStore(
    ({ transform: [x, y, zoom] }) => !!drawing && !isInSight(drawing.bounds, { x, y, zoom }, { width, height }),
  );

  return {
    overflows,
    reveal: (id: string) => show(boxOf(id)),
    fit: () => drawing && void flow.setViewport(framing(drawing.bounds, screen(), LEAST_ZOOM), glide()),
    zoomIn: () => void flow.zoomIn(glide()),
    zoomOut: () => void flow.zoomOut(glide()),
  };
}
