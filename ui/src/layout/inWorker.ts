import type { arrange } from "./arrange";
import type { Layout } from "./geometry";

const waiting = new Map<number, { resolve: (layout: Layout) => void; reject: (error: Error) => void }>();
let tickets = 0;
let broken: Error | undefined;

// Started with the page, so that it loads while the first answer is on its way.
const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });

worker.onmessage = ({ data }: MessageEvent<{ ticket: number; layout?: Layout; error?: string }>) => {
  const caller = waiting.get(data.ticket)!;
  waiting.delete(data.ticket);
  if (data.layout) caller.resolve(data.layout);
  else caller.reject(new Error(data.error));
};

worker.onerror = () => {
  broken = new Error("The script that lays out the graph did not load.");
  for (const caller of waiting.values()) caller.reject(broken);
};

export function arrangeInWorker(...input: Parameters<typeof arrange>): Promise<Layout> {
  return new Promise((resolve, reject) => {
    if (broken) return reject(broken);
    waiting.set(++tickets, { resolve, reject });
    worker.postMessage({ ticket: tickets, input });
  });
}
