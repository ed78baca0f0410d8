import { dialectOf } from './convention.ts';
import type { Role } from './dialect.ts';
import { genAiRoleOf } from './gen-ai.ts';
import { asObject, valueAt } from './values.ts';

const SESSION = 'lmnr.association.properties.session_id';

const TYPES = new Map<unknown, Role>([
  ['TOOL', 'tool'],
  ['LLM', 'model'],
]);

/** The OpenHands SDK, which traces through Laminar. */
export const openHands = dialectOf({
  contentSwitch: 'Leave Laminar recording inputs and outputs.',
  keys: {
    run: [SESSION],
    call_id: ['lmnr.association.properties.metadata.tool_call_id'],
    args: ['lmnr.span.input'],
    result: ['lmnr.span.output'],
  },
  roleOf(span) {
    const { source, attributes } = span;
    if (source === 'log' || !(attributes.has('lmnr.span.type') || attributes.has(SESSION))) return undefined;
    return TYPES.get(attributes.get('lmnr.span.type')) ?? genAiRoleOf(span) ?? 'context';
  },
  amend(call) {
    call.args = asObject(valueAt(call.args, 'action')) ?? call.args;
  },
});
