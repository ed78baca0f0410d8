import { type Command, Option } from 'commander';
import type { z } from 'zod';
import { optionFields, pickOptions } from '../analysis/option-fields.ts';
import { checked } from '../domain/checked.ts';
import type { StoreLocation } from '../store/store.ts';

export interface StoreFlags {
  readonly json?: boolean;
  readonly config?: string;
  readonly data: string;
  readonly database?: string;
}

export function addStoreFlags(command: Command): Command {
  return command
    .addOption(new Option('--config <file>', 'The YAML configuration').env('TRAPLINE_CONFIG'))
    .addOption(
      new Option('--data <dir>', 'The folder of the SQLite store').env('TRAPLINE_DATA').default('.trapline'),
    )
    .addOption(
      new Option('--database <url>', 'A PostgreSQL store, in place of --data').env('TRAPLINE_DATABASE'),
    );
}

export function locationOf({ data, database }: StoreFlags): StoreLocation {
  return database ? { database } : { data };
}

export const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const flagOf = (name: string): string =>
  name.replaceAll('_', '-').replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

/** Adds a flag for each field of the schema. */
export function addSchemaFlags(command: Command, schema: z.ZodObject): Command {
  for (const { name, description, type, list, choices, fallback } of optionFields(schema)) {
    const notes = [
      choices && `one of ${choices.join(', ')}`,
      list && 'may be repeated',
      fallback !== undefined && type !== 'boolean' && `default: ${JSON.stringify(fallback)}`,
    ].filter(Boolean);
    const help = notes.length > 0 ? `${description} (${notes.join('; ')})` : description;
    const flag = flagOf(name);
    if (type === 'boolean') command.option(fallback ? `--no-${flag}` : `--${flag}`, help);
    else if (list) command.option(`--${flag} <value>`, help, repeatable);
    else command.option(`--${flag} <${type === 'number' || type === 'integer' ? 'n' : 'value'}>`, help);
  }
  return command;
}

/** What the flags of `addSchemaFlags` say, checked. `more` holds fields that were given another way. */
export function readSchemaFlags<S extends z.ZodObject>(
  schema: S,
  flags: object,
  more: object = {},
): z.output<S> {
  const given = new Map(Object.entries(flags).map(([name, value]) => [flagOf(name), value]));
  const values = Object.fromEntries(Object.keys(schema.shape).map((name) => [name, given.get(flagOf(name))]));
  return checked(schema, pickOptions(schema, { ...values, ...more }), 'the options');
}
