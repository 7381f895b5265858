import { type RefObject, useEffect, useRef, useState } from "react";
import type { Layout } from "../layout/geometry";
import { arrangeInWorker } from "../layout/inWorker";
import type { Scene } from "../model/scene";
import { draw, type Drawing, settled, shapeOf } from "./drawing";

const LEAVE_MS = 300;

/** While `subject` and `unfolded` stay the same, a new scene leaves every card where it was. */
export function useDrawing(scene: Scene, subject: string, unfolded: string, frame: RefObject<HTMLElement | null>) {
  const key = `${subject} ${unfolded}`;
  const [drawing, setDrawing] = useState<Drawing>();
  const [error, setError] = useState<Error>();
  const latest = useRef<{ key: string; outline: string; layout: Promise<Layout> }>(undefined);

  useEffect(() => {
    const outline = [...scene.cards, ...scene.lines].map(({ id }) => id).join();
    const known = latest.current?.key === key ? latest.current : undefined;
    if (known?.outline !== outline) {
      const screen = { width: frame.current?.clientWidth || 1, height: frame.current?.clientHeight || 1 };
      const layout = Promise.resolve(known?.layout).then((before) => arrangeInWorker(shapeOf(scene), screen, before));
      latest.current = { key, outline, layout };
    }
    let current = true;
    latest.current!.layout.then(
      (layout) => current && setDrawing((before) => draw(key, subject, scene, layout, before)),
      setError,
    );
    return () => {
      current = false;
    };
  }, [scene, key, subject, frame]);

  useEffect(() => {
    if (!drawing || ![...drawing.cards, ...drawing.lines].some((item) => item.motion === "leaving")) return;
    const timer = setTimeout(() => setDrawing((now) => now && settled(now)), LEAVE_MS);
    return () => clearTimeout(timer);
  }, [drawing]);

  if (error) throw error;
  return drawing;
}
