import { asObject } from './values.ts';

/** Python decorators record a call as `{args, kwargs}`. This gives what the model asked for. */
export function unwrapArguments(recorded: unknown): unknown {
  const { args, kwargs } = asObject(recorded) ?? {};
  const named = asObject(kwargs);
  if (!Array.isArray(args) || !named) return recorded;
  if (args.length === 0) return named;
  if (args.length === 1 && Object.keys(named).length === 0) return args[0];
  return { ...named, input: args.length === 1 ? args[0] : args };
}
