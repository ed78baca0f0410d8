import { dialectOf } from './convention.ts';
import type { Role } from './dialect.ts';
import { genAiRoleOf } from './gen-ai.ts';
import { asObject } from './values.ts';

const SESSION = 'lmnr.association.properties.session_id';

const TYPES = new Map<unknown, Role>([
  ['TOOL', 'tool'],
  ['LLM', 'model'],
]);

/** A span is named for its action's class: `FileEditorAction` for the tool `file_editor`. */
function toolOfAction(name: string): string {
  if (!name.endsWith('Action')) return name;
  const words = name.slice(0, -'Action'.length).replace(/(?<=[a-z])(?=[A-Z])/g, '_');
  return words.toLowerCase();
}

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
    // The span around this one is the call.
    if (span.name === 'MCPToolExecutor.call_tool') return 'context';
    return TYPES.get(attributes.get('lmnr.span.type')) ?? genAiRoleOf(span) ?? 'context';
  },
  amend(call) {
    const { action, tool_input } = asObject(call.args) ?? {};
    call.tool = toolOfAction(call.tool);
    call.args = action ?? tool_input ?? call.args;
  },
});
