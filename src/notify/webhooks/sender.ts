import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf } from '../../domain/refusal.ts';
import {
  type Delivery,
  dueParcels,
  gatherDigest,
  isFresh,
  parcelKeyOf,
  recordAttempts,
} from '../../store/outbox.ts';
import type { Database } from '../../store/schema.ts';
import type { Health } from '../metrics/health.ts';
import { Alarm } from './alarm.ts';
import { changeAfter } from './backoff.ts';
import type { Courier, Failure } from './courier.ts';
import type { Endpoint } from './endpoint.ts';
import { RateCap } from './rate-cap.ts';
import type { Tenure } from './tenure.ts';

export interface SenderOptions {
  readonly endpoint: Endpoint;
  readonly courier: Courier;
  readonly tenure: Tenure;
  readonly db: Database;
  readonly metrics: Pick<Health, 'webhook' | 'webhookDelay'>;
  readonly log: Logger;
}

export interface Sender {
  wake(): void;
  close(): Promise<void>;
}

interface Answer {
  readonly parcel: readonly Delivery[];
  readonly failure: Failure | undefined;
}

const CONCURRENCY = 32;
const DIGEST_SIZE = 100;
/** Finds what no `wake` announced: retries, and what a stopped process left. */
const POLL_MS = 1000;
/** Answers are written down together, since each write waits for the disk. */
const BOOKKEEPING_MS = 100;
/** Between rounds at an endpoint that fails everything, however long its queue. */
const REST_MS = 1000;
const CLOSING_MS = 2000;

/** Drains one webhook's part of the outbox. Only its loop touches the store, one statement at a time. */
export function startSender({ endpoint, courier, tenure, db, metrics, log }: SenderOptions): Sender {
  const webhook = endpoint.name;
  const alarm = new Alarm();
  const cap = new RateCap(endpoint.rate_cap);
  const requests = new Set<Promise<void>>();
  /** Keys of parcels that are on their way, or answered but not written down yet. */
  const inHand = new Set<string>();
  const answers: Answer[] = [];
  let bookkeepingDue = Infinity;
  let restUntil = 0;
  let failuresInARow = 0;
  let backlogged = false;
  let storeTrouble: string | undefined;
  let closing = false;

  async function keepBooks(): Promise<void> {
    const now = Date.now();
    const attempts = answers.map(({ parcel, failure }) => ({
      key: parcelKeyOf(parcel[0]!),
      alert_ids: parcel.map((delivery) => delivery.alert_id),
      change: changeAfter(failure, parcel[0]!.attempts + 1, endpoint.retry, now),
    }));
    await recordAttempts(db, webhook, attempts);
    answers.splice(0, attempts.length);
    bookkeepingDue = answers.length > 0 ? now + BOOKKEEPING_MS : Infinity;
    for (const { key, change } of attempts) {
      inHand.delete(key);
      metrics.webhook(webhook, change.state === 'pending' ? 'retrying' : change.state, 1);
      if (change.state === 'pending') alarm.set(change.due);
    }
  }

  async function gatherDigests(): Promise<void> {
    for (let size = DIGEST_SIZE; size === DIGEST_SIZE; ) {
      size = await gatherDigest(db, randomUUID(), { webhook, limit: DIGEST_SIZE, except: [...inHand] });
      metrics.webhook(webhook, 'digested', size);
    }
    cap.digested();
  }

  async function dispatch(): Promise<void> {
    const limit = CONCURRENCY - requests.size;
    backlogged = true;
    if (limit === 0 || Date.now() < restUntil) return;
    const fresh = cap.digestDue === undefined;
    const parcels = await dueParcels(db, { webhook, limit, except: [...inHand], fresh });
    backlogged = parcels.flat().length >= limit;
    for (const parcel of parcels) {
      if (isFresh(parcel[0]!) && !cap.take(Date.now())) continue;
      inHand.add(parcelKeyOf(parcel[0]!));
      const request: Promise<void> = courier.carry(parcel).then((failure) => {
        requests.delete(request);
        hear({ parcel, failure });
      });
      requests.add(request);
    }
    if (backlogged && requests.size < CONCURRENCY) alarm.set();
  }

  function hear(answer: Answer): void {
    const now = Date.now();
    answers.push(answer);
    bookkeepingDue = Math.min(bookkeepingDue, now + BOOKKEEPING_MS);
    alarm.set(backlogged ? now : bookkeepingDue);
    if (answer.failure) noteFailure(answer.failure, now);
    else noteSuccess(answer.parcel[0]!, now);
  }

  function noteFailure({ error, waitMs = 0 }: Failure, now: number): void {
    failuresInARow += 1;
    if (failuresInARow === 1) log.warn({ webhook, error }, 'a webhook delivery failed');
    const asked = Math.min(waitMs, endpoint.retry.max_seconds * 1000);
    restUntil = Math.max(restUntil, now + asked, failuresInARow >= CONCURRENCY ? now + REST_MS : 0);
  }

  function noteSuccess(delivery: Delivery, now: number): void {
    failuresInARow = 0;
    if (delivery.digest === null) metrics.webhookDelay(now - delivery.created);
  }

  async function work(): Promise<void> {
    if (Date.now() >= bookkeepingDue) await keepBooks();
    const busy = inHand.size > 0 || cap.digestDue !== undefined || Date.now() < restUntil;
    if (await tenure.hold(busy)) {
      if (Date.now() >= (cap.digestDue ?? Infinity)) await gatherDigests();
      await dispatch();
      alarm.set(cap.digestDue ?? Date.now() + tenure.pollMs);
      if (restUntil > Date.now()) alarm.set(restUntil);
    }
    alarm.set(bookkeepingDue);
    storeTrouble = undefined;
  }

  function noteStoreTrouble(error: unknown): void {
    if (storeTrouble !== messageOf(error)) log.error({ webhook }, `the outbox failed: ${messageOf(error)}`);
    storeTrouble = messageOf(error);
  }

  /** A request cut short here stays pending, and goes out again after the restart. */
  async function finish(): Promise<void> {
    await Promise.race([Promise.all(requests), sleep(CLOSING_MS, undefined, { ref: false })]);
    if (answers.length > 0) await keepBooks();
    await tenure.release();
  }

  async function loop(): Promise<void> {
    alarm.set();
    while (!closing) {
      await alarm.sleep(POLL_MS);
      await work().catch(noteStoreTrouble);
    }
    await finish().catch(noteStoreTrouble);
    courier.close();
  }

  const stopped = loop();
  return {
    wake() {
      if (cap.digestDue === undefined) alarm.set();
    },
    close() {
      closing = true;
      alarm.set();
      return stopped;
    },
  };
}
