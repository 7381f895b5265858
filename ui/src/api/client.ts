import { credentials, type Right } from "./tokens";
import type { Problem } from "./types";

export type Params = Record<string, string | number | boolean | readonly string[] | null | undefined>;

export class ApiError extends Error {
  /** 0 if the server could not be reached. */
  readonly status: number;
  readonly problem: Partial<Problem>;
  /** How long a busy server asked to be left alone. */
  readonly waitMs: number | undefined;

  constructor(status: number, message: string, problem: Partial<Problem> = {}, waitMs?: number) {
    super(message);
    this.status = status;
    this.problem = problem;
    this.waitMs = waitMs;
  }
}

export const statusOf = (error: unknown) => (error instanceof ApiError ? error.status : undefined);
/** Also where a proxy answers for a server that is down. */
export const isUnreachable = (error: unknown) => [0, 502, 504].includes(statusOf(error) ?? -1);
/** Such a failure says nothing of the question, so an earlier answer to it is still the best there is. */
export const mayPass = (error: unknown) => [0, 408, 429].includes(statusOf(error) ?? 0) || statusOf(error)! >= 500;
export const waitOf = (error: unknown) => (error instanceof ApiError ? error.waitMs : undefined);
export const needsToken = (error: unknown) => statusOf(error) === 401 || statusOf(error) === 403;

/** Relative to the page, so that it holds under any path prefix. */
export function apiUrl(path: string, params: Params = {}): URL {
  const url = new URL(`api/v1/${path}`, document.baseURI);
  for (const [name, value] of Object.entries(params)) {
    for (const one of [value].flat()) {
      if (one != null && one !== "" && one !== false) url.searchParams.append(name, String(one));
    }
  }
  return url;
}

export async function request(url: URL, right: Right, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, ...credentials(right) };
  let response: Response;
  try {
    response = await fetch(url, { ...init, headers });
  } catch (error) {
    if (init.signal?.aborted) throw error;
    throw new ApiError(0, "The server cannot be reached.");
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  const detail = typeof problem?.detail === "string" ? problem.detail : `The server answered ${response.status}.`;
  throw new ApiError(
    response.status,
    detail,
    problem ?? {},
    1000 * Number(response.headers.get("Retry-After")) || undefined,
  );
}

const PATIENCE_MS = 60_000;

async function exchange<T>(url: URL, right: Right, init: RequestInit, patienceMs: number): Promise<T> {
  const signal = AbortSignal.timeout(patienceMs);
  try {
    return await (await request(url, right, { ...init, signal })).json();
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw new ApiError(0, signal.aborted ? "The server does not answer." : "The server's answer could not be read.");
  }
}

export const get = <T>(path: string, params: Params = {}, right: Right = "read", patienceMs = PATIENCE_MS) =>
  exchange<T>(apiUrl(path, params), right, {}, patienceMs);

export function patch<T>(path: string, body: unknown, etag?: string): Promise<T> {
  const headers = { "Content-Type": "application/json", ...(etag && { "If-Match": etag }) };
  return exchange(apiUrl(path), "write", { method: "PATCH", headers, body: JSON.stringify(body) }, PATIENCE_MS);
}

export const remove = <T>(path: string) => exchange<T>(apiUrl(path), "write", { method: "DELETE" }, PATIENCE_MS);
