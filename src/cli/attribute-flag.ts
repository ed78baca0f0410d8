import type { Command } from 'commander';
import { Refusal } from '../domain/refusal.ts';
import type { Attributes } from '../domain/run.ts';
import { repeatable } from './flags.ts';

export function addAttributeFlag(command: Command, purpose: string): Command {
  return command.option('--attribute <name=value>', `${purpose} (may be repeated)`, repeatable);
}

export function attributesIn(pairs: readonly string[] = []): Attributes {
  const entries = pairs.map((pair) => {
    const at = pair.indexOf('=');
    if (at < 1) throw new Refusal('invalid', `--attribute ${pair}: expected name=value`);
    return [pair.slice(0, at), pair.slice(at + 1)];
  });
  return Object.fromEntries(entries);
}
