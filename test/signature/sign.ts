import { parseConfig } from '../../src/config/config.ts';
import { createPreparer } from '../../src/ingest/prepare.ts';
import { sign, startSigning } from '../../src/signature/signer.ts';

const prepareByDefault = createPreparer(parseConfig());

export const rawCall = (step, i = 0) => ({ kind: 'call', source: 'api', run_id: 'r', id: `c${i}`, ...step });

export const bash = (command, rest = {}) => ({ tool: 'bash', args: { command }, ...rest });

/** Takes steps the way the service does: through `prepare`, then through one signer. */
export function signAll(steps, settings) {
  const prepare = settings === undefined ? prepareByDefault : createPreparer(parseConfig(settings));
  const state = startSigning();
  return prepare(steps.map(rawCall)).map((step) => sign(state, step));
}

export const signOne = (step, settings) => signAll([step], settings)[0];

export const channel = ({ keys }, name) =>
  keys.filter((key) => key.startsWith(`${name}:`)).map((key) => key.slice(name.length + 1));
