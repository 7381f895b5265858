import { credentials, type Right } from "./tokens";

export type Params = Record<string, string | number | boolean | readonly string[] | null | undefined>;

export class ApiError extends Error {
  /** 0 if the server could not be reached. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const statusOf = (error: unknown) => (error instanceof ApiError ? error.status : undefined);
/** Also where a proxy answers for a server that is down. */
export const isUnreachable = (error: unknown) => [0, 502, 504].includes(statusOf(error) ?? -1);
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
  throw new ApiError(response.status, detail);
}

export async function get<T>(path: string, params: Params = {}, right: Right = "read"): Promise<T> {
  return (await request(apiUrl(path, params), right)).json();
}

export async function put<T>(path: string, body: unknown): Promise<T> {
  const init = { method: "PUT", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(apiUrl(path), "write", init)).json();
}
