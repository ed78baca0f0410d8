import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Connection } from '../../../collectors/typescript/hooks/report.ts';

export const HOOK_SCRIPT = 'trapline-hook.js';

/** The service to report to, and where the agent's machine has Node and this package. */
export interface Setup extends Connection {
  readonly url: string;
  readonly node: string;
  readonly package: string;
  /** The variables that the agent will see, as far as they are known. */
  readonly environment: Readonly<Record<string, string | undefined>>;
}

export function packageFolder(): string {
  return dirname(createRequire(import.meta.url).resolve('#package/package.json'));
}

export function scriptPath(setup: Setup, script: string): string {
  return join(setup.package, 'dist', 'collectors', 'typescript', 'hooks', script);
}

function quoted(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function scriptCommand(setup: Setup, script: string, ...args: string[]): string {
  return [setup.node, scriptPath(setup, script), ...args].map(quoted).join(' ');
}

export function hookCommand(setup: Setup, agent: string): string {
  const flags = Object.entries({ url: setup.url, 'token-variable': setup.token_variable, team: setup.team });
  const given = flags.flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
  const command = scriptCommand(setup, HOOK_SCRIPT, agent, ...given);
  // The agent must go on even if Node or this package has been removed.
  return process.platform === 'win32' ? command : `${command} || true`;
}
