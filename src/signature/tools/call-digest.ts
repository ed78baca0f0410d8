import { canonical, digestOf } from '../digest.ts';
import { wordSet } from '../vocabulary.ts';
import { type Fields, plainName, roleOf } from './arguments.ts';

/** They tell a person why, or say when and for how long, and do not change what is asked. */
const NARRATION = wordSet(`description explanation justification reason reasoning rationale thought thoughts
  scratchpad summary note notes progress progressnote taskprogress statusupdate intent purpose instruction
  toolsummary toolaction securityrisk activeform comment why requestid callid toolcallid timestamp
  timeout timeoutms timeoutseconds yieldtimems`);

/** Agents narrate in shell comments too. */
const LEADING_COMMENTS = /^(?:#.*\n+){1,20}/;

function askedBy(name: string, value: unknown): string {
  const isCommand = typeof value === 'string' && roleOf(name) === 'command';
  return `${name}:${canonical(isCommand ? value.trim().replace(LEADING_COMMENTS, '') : value)}`;
}

/** Ignores key order and narration, unless narration is all that the call holds. */
export function digestOfCall(tool: string, fields: Fields): string {
  const all = Object.keys(fields).sort();
  const asking = all.filter((name) => !NARRATION.has(plainName(name)));
  const names = asking.length > 0 ? asking : all;
  return digestOf(`${tool}(${names.map((name) => askedBy(name, fields[name])).join()})`);
}
