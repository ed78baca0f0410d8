import { dialectOf } from './convention.ts';
import type { Role } from './dialect.ts';
import { unwrapArguments } from './python-arguments.ts';
import { asName } from './values.ts';

const KINDS = new Map<unknown, Role>([
  ['TOOL', 'tool'],
  ['LLM', 'model'],
  ['AGENT', 'agent'],
]);

/** What stands in place of content that is hidden. */
const HIDDEN = '__REDACTED__';

export const openInference = dialectOf({
  contentSwitch: 'Unset OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_OUTPUTS.',
  keys: {
    agent: ['agent.name'],
    tool: ['tool.name'],
    call_id: ['tool.id', 'tool_call.id'],
    args: ['input.value'],
    result: ['output.value'],
    model: ['llm.model_name'],
    tokens_in: ['llm.token_count.prompt'],
    tokens_out: ['llm.token_count.completion'],
    cost_usd: ['llm.cost.total'],
  },
  roleOf({ source, attributes }) {
    const kind = source === 'span' && asName(attributes.get('openinference.span.kind'));
    return kind ? (KINDS.get(kind.toUpperCase()) ?? 'context') : undefined;
  },
  amend(call) {
    call.args = call.args === HIDDEN ? undefined : unwrapArguments(call.args);
    if (call.output === HIDDEN) call.output = undefined;
  },
});
