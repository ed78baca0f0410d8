import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratch, startService } from '../support/service.ts';

const PYTHON = resolve(import.meta.dirname, '../../.cache/python/bin/python');
const SCRIPT = resolve(import.meta.dirname, 'fixtures/python_agents.py');

test.each(['http', 'grpc', 'openinference', 'openllmetry', 'pydantic-ai', 'pydantic-ai-2'])(
  'a Python agent is watched through %s',
  async (library) => {
    expect(existsSync(PYTHON), 'run test/servers/python.sh first').toBe(true);
    const service = await startService({ grpcPort: 0 });
    const url = library === 'grpc' ? `http://127.0.0.1:${service.grpcPort}` : service.url;
    await promisify(execFile)(PYTHON, [SCRIPT, library, url], { env: { HOME: scratch() } });

    expect((await service.get('/api/runs')).runs).toMatchObject([{ run_id: 'r1', agent: 'fixer' }]);
    const run = await service.run('r1');
    // Only the plain exporters send logs, and in them an evaluation.
    expect(run.outcome).toBe(['http', 'grpc'].includes(library) ? 0 : undefined);
    expect(run).toMatchObject({
      verdicts: [
        { tool: 'bash', atom: 'search_repo', failed: false },
        { tool: 'bash', atom: 'run_test', failed: true },
      ],
      steps: [
        { args: { command: 'ls' }, output: 'cart.py' },
        { args: { command: 'pytest' }, output: expect.stringContaining('2 failed') },
      ],
    });
  },
);
