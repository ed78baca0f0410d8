import type { Call } from './step.ts';

export type Tool = (...args: never[]) => unknown;

/** Tools by name. Values that cannot be called are left as they are. */
export type Toolbox = object;

type Observer = (call: Call, invoke: () => unknown) => unknown;

/**
 * Tells `onSettled` how a call went. The caller gets the very value, promise or error that the call gave.
 * Other thenables are left alone, since asking one for its value may run it again.
 */
export function watch<T>(invoke: () => T, onSettled: (value: unknown, threw: boolean) => void): T {
  let returned: T;
  try {
    returned = invoke();
  } catch (error) {
    onSettled(error, true);
    throw error;
  }
  if (returned instanceof Promise) {
    returned.then(
      (value) => onSettled(value, false),
      (error) => onSettled(error, true),
    );
  } else onSettled(returned, false);
  return returned;
}

/** A proxy keeps the function's name, length and properties. */
function wrapFunction(
  original: Tool,
  owner: object,
  callOf: (given: unknown[]) => Call,
  observe: Observer,
): Tool {
  return new Proxy(original, {
    apply: (target, _, given) => observe(callOf(given), () => Reflect.apply(target, owner, given)),
  });
}

function wrapOne(tool: string, value: unknown, owner: object, observe: Observer): unknown {
  if (typeof value === 'function') {
    const callOf = (given: unknown[]): Call => ({ tool, args: given.length > 1 ? given : (given[0] ?? {}) });
    return wrapFunction(value as Tool, owner, callOf, observe);
  }
  const { execute } = Object(value);
  if (typeof execute !== 'function') return value;
  // Frameworks pass their context second. The Vercel AI SDK's holds the call's id.
  const callOf = ([args = {}, context]: unknown[]): Call => ({ tool, args, id: Object(context).toolCallId });
  const copy = Object.assign(Object.create(Object.getPrototypeOf(value)), value);
  return Object.assign(copy, { execute: wrapFunction(execute, Object(value), callOf, observe) });
}

/** An instance's methods count as its tools. */
function namesOf(tools: object): string[] {
  const parent = Object.getPrototypeOf(tools);
  if (parent === null || parent === Object.prototype) return Object.keys(tools);
  const members = Object.entries(Object.getOwnPropertyDescriptors(parent));
  const methods = members.filter(
    ([name, { value }]) => name !== 'constructor' && typeof value === 'function',
  );
  return [...Object.keys(tools), ...methods.map(([name]) => name), ...namesOf(parent)];
}

export function wrapAll<Tools extends Toolbox>(tools: Tools, observe: Observer): Tools {
  if (Array.isArray(tools)) {
    return tools.map((tool, index) => wrapOne(tool?.name || `tool_${index}`, tool, tools, observe)) as Tools;
  }
  const wrapped = namesOf(tools).map((name) => [
    name,
    wrapOne(name, Reflect.get(tools, name), tools, observe),
  ]);
  return Object.fromEntries(wrapped);
}
