// Requests to the server. Addresses are relative, so each carries the page's token.
import { outputUrl } from "../shared/report";

type Query = Record<string, string | number>;

export class RequestError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** No studio is at the page's address, or another one with another token. */
export class Unreachable extends Error {
  constructor() {
    super("The studio does not answer.");
  }
}

/** Whether the same request may succeed later, as on a disk that is no longer full. */
export function isPassing(error: unknown): boolean {
  return error instanceof Unreachable || (error instanceof RequestError && error.status === 507);
}

export function address(route: string, query: Query): string {
  const pairs = Object.entries(query).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
  return pairs.length > 0 ? `${route}?${pairs.join("&")}` : route;
}

export function outputAddress(name: string): string {
  return `output/${outputUrl(name)}`;
}

export async function request(url: string, body?: BodyInit): Promise<Response> {
  const headers = { "Content-Type": "application/octet-stream" };
  const options = body === undefined ? {} : { method: "POST", headers, body };
  const response = await fetch(url, options).catch(() => undefined);
  if (!response || response.status === 403) throw new Unreachable();
  if (response.ok) return response;
  // The server's work is interrupted for a moment while a run stops.
  if (response.status === 503) {
    await new Promise((resolve) => setTimeout(resolve, 300));
    return request(url, body);
  }
  const content = await response.json().catch(() => ({ error: response.statusText }));
  throw new RequestError(content.error, response.status);
}

export async function get<Content>(route: string, query: Query = {}): Promise<Content> {
  return (await request(address(route, query))).json();
}

export async function post<Content>(route: string, content: object = {}): Promise<Content> {
  return (await request(route, JSON.stringify(content))).json();
}

/** A JSON header, followed by floats. */
export async function getPacked<Header>(
  route: string,
  query: Query,
  body?: BodyInit,
): Promise<[Header, Float32Array]> {
  const bytes = await (await request(address(route, query), body)).arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  return [header, new Float32Array(bytes, 4 + length)];
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
