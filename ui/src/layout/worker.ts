import { arrange } from "./arrange";

self.onmessage = ({ data }: MessageEvent<{ ticket: number; input: Parameters<typeof arrange> }>) => {
  try {
    self.postMessage({ ticket: data.ticket, layout: arrange(...data.input) });
  } catch (error) {
    self.postMessage({ ticket: data.ticket, error: String(error) });
  }
};
