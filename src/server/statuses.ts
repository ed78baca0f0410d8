import type { Logger } from 'pino';
import { Refusal, type RefusalKind } from '../domain/refusal.ts';

/** Exporters retry 429 and 503, and gRPC's UNAVAILABLE (14). They drop the rest. */
export const STATUSES = {
  invalid: { http: 400, grpc: 3 },
  unauthorized: { http: 401, grpc: 16 },
  forbidden: { http: 403, grpc: 7 },
  not_found: { http: 404, grpc: 5 },
  too_large: { http: 413, grpc: 8 },
  unsupported: { http: 415, grpc: 12 },
  busy: { http: 429, grpc: 14 },
  unavailable: { http: 503, grpc: 14 },
} as const satisfies Record<RefusalKind, { http: number; grpc: number }>;

export function headersOf(refusal: Refusal): Record<string, string> {
  if (refusal.retryable) return { 'Retry-After': '1' };
  return refusal.kind === 'unauthorized' ? { 'WWW-Authenticate': 'Bearer' } : {};
}

/** A fault of our own is logged and answered as retryable, so that the sender keeps its data. */
export function refusalOf(error: unknown, log: Logger): Refusal {
  if (error instanceof Refusal) return error;
  log.error({ err: error }, 'a request failed');
  return new Refusal('unavailable', "the request failed inside Trapline: see the service's log");
}
