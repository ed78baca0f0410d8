import { z } from 'zod';
import { checked } from '../../domain/checked.ts';
import type { RunRecord } from '../../domain/run-file.ts';
import { visitBranches } from './branches.ts';
import { content, flag, has, list, text } from './fields.ts';
import type { Format } from './format.ts';
import { derivedId, Transcript, taskInPath } from './transcript.ts';

const SCAFFOLD = 'dars';

const node = z.object({
  role: text,
  content,
  thought: text,
  action: text,
  is_demo: flag,
  children: list(z.unknown()),
});

const readNode = (value: unknown): z.output<typeof node> => checked(node, value, 'not a valid DARS node');

function readTree(root: unknown, path: string): RunRecord {
  const transcript = new Transcript();
  for (const visit of visitBranches(readNode(root), ({ children }) => children.map(readNode))) {
    const { role, content: said, thought, action, is_demo } = visit.node;
    if (is_demo || role === 'system') continue;
    const command = action?.trim();
    if (role === 'assistant' && command) {
      const tool = /\S{1,100}/.exec(command)![0];
      transcript.reply([{ tool, args: { command } }], { thought, lane: visit.lane });
    } else if (visit.parent?.action) {
      transcript.answer({ output: said });
    } else if (visit.parent?.is_demo || visit.parent?.role === 'system') {
      transcript.prompt(said);
    }
  }
  // A tree is saved once its search is over, and searches of one task often open alike.
  return transcript.record({
    run_id: derivedId(SCAFFOLD, root),
    task_id: taskInPath(path),
    scaffold: SCAFFOLD,
  });
}

export const dars: Format = {
  name: SCAFFOLD,
  recognises: (value) => has(value, 'root') && has(value.root, 'role', 'children'),
  open: (path) => ({ take: (value) => [readTree(has(value, 'root') ? value.root : undefined, path)] }),
};
