import { z } from 'zod';
import { checked } from '../../domain/checked.ts';
import type { RunRecord } from '../../domain/run-file.ts';
import { decoded } from '../dialects/values.ts';
import { chatMessage } from './chat.ts';
import { content, count, flag, group, has, list, name, text } from './fields.ts';
import type { Format } from './format.ts';
import { type Call, derivedId, Transcript, taskInPath } from './transcript.ts';

const SCAFFOLD = 'swe-agent';

const settings = group({
  env: group({ repo: group({ base_commit: text }) }),
  agent: group({ model: group({ name: text }) }),
  problem_statement: group({ id: name }),
});

const trajectory = z.object({
  trajectory: list(z.object({ action: text, observation: content, thought: text, execution_time: count })),
  history: list(chatMessage.extend({ action: text, is_demo: flag })),
  replay_config: z.preprocess(decoded, settings).optional(),
  info: group({
    exit_status: text,
    swe_agent_version: text,
    model_stats: group({ instance_cost: count, tokens_sent: count, tokens_received: count }),
  }),
});

function readTrajectory(value: unknown, path: string): RunRecord {
  const saved = checked(trajectory, value, 'not a valid SWE-agent trajectory');
  const { info, replay_config: config } = saved;
  const history = saved.history.filter((message) => !message.is_demo);
  const prompt = history.find((message) => message.role === 'user')?.content;

  // An action is a command line. Where the model called a function, the history has the call behind it.
  const called = new Map(history.map((message) => [message.action?.trim(), message.tool_calls[0]]));
  const transcript = new Transcript();
  transcript.prompt(prompt);
  for (const { action, observation, thought } of saved.trajectory) {
    const command = action?.trim();
    if (!command) continue;
    const { tool, args }: Call = called.get(command) ?? { tool: 'bash', args: { command } };
    transcript.reply([{ tool, args, output: observation }], { thought });
  }
  return transcript.record({
    run_id: derivedId(SCAFFOLD, [prompt, saved.trajectory[0]]),
    task_id: config?.problem_statement?.id ?? taskInPath(path),
    scaffold: SCAFFOLD,
    model: config?.agent?.model?.name,
    cost_usd: info?.model_stats?.instance_cost,
    tokens_in: info?.model_stats?.tokens_sent,
    tokens_out: info?.model_stats?.tokens_received,
    attributes: {
      version: info?.swe_agent_version,
      commit: config?.env?.repo?.base_commit,
      exit_status: info?.exit_status,
    },
  });
}

export const sweAgent: Format = {
  name: SCAFFOLD,
  recognises: (value) =>
    has(value, 'trajectory') &&
    Array.isArray(value.trajectory) &&
    (has(value, 'environment') || has(value.trajectory[0], 'action', 'observation')),
  open: (path) => ({ take: (value) => [readTrajectory(value, path)] }),
};
