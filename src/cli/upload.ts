import type { RawEvent } from '../domain/event.ts';
import { Refusal } from '../domain/refusal.ts';
import type { OnProblem, Problem } from '../ingest/files/problem.ts';
import type { Destination } from './destination.ts';

const BATCH_EVENTS = 5000;
const BATCH_CHARACTERS = 8_000_000;

type Place = Pick<Problem, 'path' | 'line'>;

/** Events of one place in a file. */
interface Parcel extends Place {
  readonly events: RawEvent[];
}

const blamesInput = (error: unknown): error is Refusal =>
  error instanceof Refusal && (error.kind === 'invalid' || error.kind === 'too_large');

/** Sends events in batches that fit one request. A refused run is reported by place and stops no other. */
export class Upload {
  readonly #destination: Destination;
  readonly #onSent: (events: readonly RawEvent[]) => void;
  readonly #onProblem: OnProblem;
  #parcels: Parcel[] = [];
  #events = 0;
  #characters = 0;

  constructor(destination: Destination, onSent: (events: readonly RawEvent[]) => void, onProblem: OnProblem) {
    this.#destination = destination;
    this.#onSent = onSent;
    this.#onProblem = onProblem;
  }

  async add(events: readonly RawEvent[], { path, line }: Place): Promise<void> {
    let parcel: Parcel | undefined;
    for (const event of events) {
      if (parcel === undefined) {
        parcel = { path, line, events: [] };
        this.#parcels.push(parcel);
      }
      parcel.events.push(event);
      this.#characters += JSON.stringify(event).length;
      if (++this.#events < BATCH_EVENTS && this.#characters < BATCH_CHARACTERS) continue;
      await this.flush();
      parcel = undefined;
    }
  }

  async flush(): Promise<void> {
    const parcels = this.#parcels.splice(0);
    this.#events = 0;
    this.#characters = 0;
    if (parcels.length > 0) await this.#send(parcels);
  }

  /** Sending again is harmless, so a refused batch is tried a parcel at a time to find the culprit. */
  async #send(parcels: readonly Parcel[]): Promise<void> {
    const events = parcels.flatMap((parcel) => parcel.events);
    try {
      await this.#destination.send(events);
      this.#onSent(events);
    } catch (error) {
      if (!blamesInput(error)) throw error;
      const { path, line } = parcels[0]!;
      if (parcels.length === 1) this.#onProblem({ path, line, message: error.message });
      else for (const parcel of parcels) await this.#send([parcel]);
    }
  }
}
