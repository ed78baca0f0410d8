import { setTimeout as sleep } from 'node:timers/promises';
import type { KafkaMessage } from 'kafkajs';
import type { Event } from '../../domain/event.ts';
import { Fenced, Refusal } from '../../domain/refusal.ts';
import type { Consumer } from '../stream.ts';
import { type Client, RETRY_MS, withAdmin } from './client.ts';
import { bodyOf } from './codecs.ts';
import type { Bury } from './dead-letters.ts';
import { unpackEvents } from './event-records.ts';
import { type Delivery, type Partition, type Reader, Subscription } from './subscription.ts';
import type { Topic } from './topics.ts';
import { Trouble } from './trouble.ts';

/** A fold that still fails has failed again by now. If none has, there was nothing left to fold. */
const RELAPSE_MS = 3000;

/** The least that can be folded: one event, or none to pass over a record. */
interface Piece {
  readonly delivery: Delivery;
  readonly offset: number;
  readonly event?: Event;
  /** With it the whole record is folded. */
  readonly last: boolean;
}

export const workerGroup = (client: Client): string => `${client.settings.prefix}.workers`;

/**
 * Feeds the events topic to a consumer. The store says where each partition stands: a partition is read
 * only after a seek to its stored offset, and Kafka's own offset follows the store's.
 */
export class Folding implements Reader {
  readonly subscription: Subscription;
  readonly trouble: Trouble;
  private readonly client: Client;
  private readonly consumer: Consumer;
  private readonly bury: Bury;
  private readonly stored = new Map<number, number | null>();
  /** Partitions whose stored offset has to be looked up. */
  private readonly adrift = new Map<number, Partition>();
  private readonly waiting: Delivery[] = [];
  private owned: readonly Partition[] = [];
  private clusterId: string | undefined;
  private clusterChecked = false;
  private failedAt = 0;
  private lastTurn: Promise<void> = Promise.resolve();
  private nextTurn: Promise<void> | undefined;

  constructor(client: Client, topic: Topic, consumer: Consumer, bury: Bury) {
    this.client = client;
    this.consumer = consumer;
    this.bury = bury;
    this.trouble = new Trouble('store events', client.log);
    const membership = { group: workerGroup(client), topics: [topic], keepsPlace: true };
    this.subscription = new Subscription(client, membership, this);
  }

  assigned(partitions: readonly Partition[]): void {
    this.client.log.info(`this worker has ${partitions.length} partitions`);
    this.owned = partitions;
    this.clusterChecked = false;
    this.loseBearings();
    this.takeTurn();
  }

  fetched(): void {
    if (this.adrift.size > 0) this.takeTurn();
    else if (Date.now() - this.failedAt > RELAPSE_MS) this.trouble.clear();
  }

  read(delivery: Delivery): Promise<void> {
    this.waiting.push(delivery);
    return this.takeTurn();
  }

  async close(): Promise<void> {
    await this.subscription.close();
    await this.lastTurn;
  }

  /** Turns never overlap. All that is delivered before a turn begins shares its transaction. */
  private takeTurn(): Promise<void> {
    this.nextTurn ??= this.lastTurn.then(async () => {
      await new Promise(setImmediate);
      this.nextTurn = undefined;
      await this.turn(this.waiting.splice(0));
    });
    this.lastTurn = this.nextTurn;
    return this.nextTurn;
  }

  /** What fails is not marked done, so it is fetched again while the group's heartbeats go on. */
  private async turn(deliveries: readonly Delivery[]): Promise<void> {
    try {
      await this.anchor();
      const pieces: Piece[][] = [];
      for (const delivery of deliveries) {
        if (delivery.stale()) continue;
        this.noteGap(delivery);
        for (const record of delivery.records) pieces.push(await this.piecesOf(delivery, record));
      }
      if (pieces.length === 0) return;
      await this.foldOrSplit(pieces.flat());
      this.trouble.clear();
    } catch (error) {
      // The store may have moved on, also after a commit whose answer was lost.
      this.loseBearings();
      if (error instanceof Fenced) return this.client.log.info('another worker has moved on: catching up');
      this.trouble.raise(error);
      this.failedAt = Date.now();
      await sleep(RETRY_MS);
    }
  }

  /** Offsets mean nothing in another Kafka cluster, so the stored name includes the cluster's id. */
  private nameOf({ topic, partition }: Partition): string {
    return `${this.clusterId}/${topic}/${partition}`;
  }

  private loseBearings(): void {
    this.adrift.clear();
    for (const place of this.owned) this.adrift.set(place.partition, place);
  }

  private async anchor(): Promise<void> {
    for (const [partition, place] of this.adrift) {
      if (!this.clusterChecked) {
        this.clusterId = (await withAdmin(this.client, (admin) => admin.describeCluster())).clusterId;
        this.clusterChecked = true;
      }
      const offset = await this.consumer.resume(this.nameOf(place));
      if (this.adrift.get(partition) !== place) continue;
      this.subscription.seek(place, offset ?? 0);
      this.stored.set(partition, offset);
      this.adrift.delete(partition);
    }
  }

  private noteGap({ topic, partition, records }: Delivery): void {
    const expected = this.stored.get(partition) ?? undefined;
    const found = Number(records[0]!.offset);
    if (expected === undefined || expected === found) return;
    this.client.log.warn(`${topic}/${partition} no longer has offset ${expected}: going on from ${found}`);
  }

  private async piecesOf(delivery: Delivery, record: KafkaMessage): Promise<Piece[]> {
    const offset = Number(record.offset);
    let events: Event[] = [];
    try {
      events = unpackEvents(bodyOf(record));
    } catch (cause) {
      await this.bury({ ...delivery, offset, cause, value: record.value });
    }
    if (events.length === 0) return [{ delivery, offset, last: true }];
    return events.map((event, at) => ({ delivery, offset, event, last: at === events.length - 1 }));
  }

  /** Halves what fails for good until the event at fault stands alone. */
  private async foldOrSplit(pieces: readonly Piece[]): Promise<void> {
    try {
      return await this.fold(pieces);
    } catch (cause) {
      if (cause instanceof Fenced || (cause instanceof Refusal && cause.retryable)) throw cause;
      if (pieces.length === 1) return await this.passOver(pieces[0]!, cause);
    }
    const half = pieces.length >> 1;
    await this.foldOrSplit(pieces.slice(0, half));
    await this.foldOrSplit(pieces.slice(half));
  }

  private async passOver({ delivery, offset, event, last }: Piece, cause: unknown): Promise<void> {
    // If even a fold of nothing fails, the fault is the store's, and no event is blamed for it.
    await this.fold([{ delivery, offset, last: false }]);
    if (event) await this.bury({ ...delivery, offset, cause, event });
    await this.fold([{ delivery, offset, last }]);
  }

  private async fold(pieces: readonly Piece[]): Promise<void> {
    const reached = new Map<Delivery, number>();
    const events: Event[] = [];
    for (const { delivery, offset, event, last } of pieces) {
      reached.set(delivery, last ? offset + 1 : offset);
      if (event) events.push(event);
    }
    const positions = [...reached].map(([delivery, to]) => {
      const from = this.stored.get(delivery.partition) ?? null;
      return { partition: this.nameOf(delivery), from, to };
    });
    await this.consumer.fold({ events, positions });
    for (const [delivery, to] of reached) {
      this.stored.set(delivery.partition, to);
      delivery.done(to - 1);
    }
  }
}
