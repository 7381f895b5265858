import type { Query } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { apiUrl, needsToken, request, waitOf } from "./client";
import { awaitsToken, queryClient } from "./queries";

export type Connection = "connecting" | "connected" | "disconnected" | "locked";

const RETRY_MS = [500, 1000, 2000, 4000];
/** The server sends keep-alives well within this, so a longer silence is a dead connection. */
const SILENCE_MS = 45_000;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

let refreshing = false;
let wanted = false;

/** Asks again for what is on screen: one round at a time, and less often if rounds are slow. */
async function refresh() {
  wanted = true;
  if (refreshing) return;
  refreshing = true;
  const predicate = (query: Query) =>
    query.state.error ? !waitOf(query.state.error) && !awaitsToken(query) : !query.meta?.slow;
  while (wanted && !document.hidden) {
    // An answer that is already on its way may predate the change, so another round must follow it.
    wanted = queryClient.isFetching({ predicate }) > 0;
    const start = performance.now();
    await queryClient.invalidateQueries({ predicate }, { cancelRefetch: false });
    await sleep(Math.max(150, performance.now() - start));
  }
  refreshing = false;
}

/** EventSource cannot send a bearer token, so the stream is read by hand. */
async function listen(stop: AbortSignal, onOpen: () => void) {
  const silence = new AbortController();
  let timer = setTimeout(() => silence.abort(), SILENCE_MS);
  try {
    const response = await request(apiUrl("changes"), "read", { signal: AbortSignal.any([stop, silence.signal]) });
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), SILENCE_MS);
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop()!;
      if (lines.some((line) => /^event: ?change\r?$/.test(line))) {
        onOpen();
        void refresh();
      }
    }
  } finally {
    clearTimeout(timer);
  }
}

/** Keeps every answer on screen current. A new `attempt` starts over, as after a token is entered. */
export function useChanges(attempt: number): Connection {
  const [connection, setConnection] = useState<Connection>("connecting");
  useEffect(() => {
    const stop = new AbortController();
    document.addEventListener("visibilitychange", () => wanted && void refresh(), { signal: stop.signal });
    void (async () => {
      let failures = 0;
      while (!stop.signal.aborted) {
        const error = await listen(stop.signal, () => {
          failures = 0;
          setConnection("connected");
        }).catch((caught: unknown) => caught);
        if (stop.signal.aborted) return;
        if (needsToken(error)) return setConnection("locked");
        // Proxies end long streams now and then; that is no outage if the next try works.
        if (failures > 0 || waitOf(error)) setConnection("disconnected");
        await sleep(Math.max(waitOf(error) ?? 0, RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]!));
      }
    })();
    return () => stop.abort();
  }, [attempt]);
  return connection;
}
