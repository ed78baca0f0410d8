import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Refusal } from '../domain/refusal.ts';

export const DEFAULT_URL = 'http://127.0.0.1:4318';

const RETRIED = new Set([429, 502, 503, 504]);
const ATTEMPTS = 30;
const TIMEOUT_MS = 120_000;

export interface Request {
  readonly method?: string;
  /** Bytes go as they are, under `type`. Anything else goes as JSON. */
  readonly body?: unknown;
  readonly type?: string;
}

function tokenFor(method: string): string | undefined {
  const { env } = process;
  const narrow = method === 'GET' ? env.TRAPLINE_READ_TOKEN : env.TRAPLINE_INGEST_TOKEN;
  return env.TRAPLINE_TOKEN || env.TRAPLINE_ADMIN_TOKEN || narrow;
}

async function reasonOf(response: Response): Promise<string> {
  const text = await response.text();
  return response.headers.get('content-type')?.includes('json')
    ? (JSON.parse(text).error ?? text)
    : text.slice(0, 500);
}

/** Calls a service with the token in the environment, and comes back when it says that it is busy. */
export async function callService(base: string, path: string, request: Request = {}): Promise<Response> {
  if (!/^https?:\/\//i.test(base)) {
    throw new Refusal('invalid', `${base} is no service's address: write one such as ${DEFAULT_URL}`);
  }
  const { body, method = body === undefined ? 'GET' : 'POST', type = 'application/json' } = request;
  const token = tokenFor(method);
  const headers = { 'Content-Type': type, ...(token && { Authorization: `Bearer ${token}` }) };
  const payload = body instanceof Uint8Array ? body : JSON.stringify(body);
  for (let attempt = 1; ; attempt++) {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(base.replace(/\/$/, '') + path, {
      method,
      headers,
      body: payload,
      signal,
    }).catch((error: Error) => {
      throw new Refusal(
        'unavailable',
        `cannot reach Trapline at ${base}: ${messageOf(error.cause ?? error)}`,
      );
    });
    if (response.ok) return response;
    const message = `${base} answered ${response.status}: ${await reasonOf(response)}`;
    if (!RETRIED.has(response.status)) {
      const aboutInput = response.status === 400 || response.status === 413;
      throw new Refusal(aboutInput ? 'invalid' : 'forbidden', message);
    }
    if (attempt === ATTEMPTS) throw new Refusal('unavailable', message);
    await sleep(1000 * (Number(response.headers.get('retry-after')) || 1));
  }
}

export async function askService<T>(base: string, path: string, request?: Request): Promise<T> {
  return (await callService(base, path, request)).json() as Promise<T>;
}
