import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { RawEvent } from '../domain/event.ts';
import type { Label, Labelling } from '../domain/label.ts';
import { Refusal } from '../domain/refusal.ts';
import { holderAddress, lockData } from '../store/data-lock.ts';
import { askService } from './client.ts';
import { readConfig } from './config-file.ts';
import { addStoreFlags, locationOf, type StoreFlags } from './flags.ts';

export interface DestinationFlags extends StoreFlags {
  readonly url?: string;
}

/** Where a command's writes go. Each call resolves once they are durable. */
export interface Destination {
  /** A URL or a folder, to tell the user. */
  readonly name: string;
  /** Keep one call's events under the limit on a request's size. */
  send(events: readonly RawEvent[]): Promise<void>;
  label(labels: readonly Label[]): Promise<Labelling>;
}

export function addDestinationFlags(command: Command): Command {
  return addStoreFlags(command).addOption(
    new Option('--url <url>', 'A running service, in place of --data').env('TRAPLINE_URL'),
  );
}

function remote(url: string): Destination {
  return {
    name: url,
    send: (events) => askService(url, '/api/events', { body: { events } }),
    label: (labels) => askService(url, '/api/outcomes', { body: { labels } }),
  };
}

/** The address of the service that is using the data folder, if one is. */
function serviceOn(data: string): string | undefined {
  const lock = lockData(data);
  lock?.release();
  if (lock) return undefined;
  const address = holderAddress(data);
  if (address === '') throw new Refusal('busy', `another command is writing to ${data}: wait for it to end`);
  return address;
}

/** Writes through the named or running service. When there is none, straight into the store. */
export async function usingDestination<T>(
  flags: DestinationFlags,
  use: (destination: Destination) => Promise<T>,
): Promise<T> {
  if (flags.database && !flags.url) {
    throw new Refusal('invalid', 'writes to PostgreSQL go through the service that uses it: give --url');
  }
  const url = flags.url ?? serviceOn(flags.data);
  if (url) return use(remote(url));

  const [{ openService }, { applyLabels }, { pino }] = await Promise.all([
    import('../service/service.ts'),
    import('../service/labelling.ts'),
    import('pino'),
  ]);
  const config = { ...(await readConfig(flags.config)), webhooks: [] };
  const service = await openService({
    location: locationOf(flags),
    config,
    log: pino({ level: 'warn' }, process.stderr),
  });
  try {
    return await use({
      name: resolve(flags.data),
      send: (events) => service.gateway.accept(events),
      label: (labels) => applyLabels(service, labels),
    });
  } finally {
    await service.close();
  }
}
