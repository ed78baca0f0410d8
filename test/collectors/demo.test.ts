import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Demo } from '../../src/cli/demo/demo.ts';
import { scratch, spawnService, startService } from '../support/service.ts';

test('the first round shows every rule of habit, and friction, even without git', async () => {
  vi.stubEnv('PATH', '');
  onTestFinished(() => vi.unstubAllEnvs());
  const service = await startService();
  const demo = new Demo({ rounds: 1, pace_ms: 0 });
  onTestFinished(() => demo.remove());

  await demo.play(service.url);

  const { runs } = await service.get('/api/runs');
  const labelled = {
    agent: expect.stringMatching(/^scripted-/),
    outcome: expect.any(Number),
    status: 'ended',
  };
  expect(runs).toMatchObject(Array(5).fill(labelled));
  const rules = runs.flatMap((run) => Object.keys(run.alert_counts));
  expect(rules).toEqual(expect.arrayContaining(['edit_streak', 'loop', 'repeated_error']));
  const { items } = await service.get('/api/reports/friction');
  expect(items).toContainEqual(expect.objectContaining({ kind: 'missing_module' }));
});

test('serve --demo leaves nothing behind, and keeps out of the real store', async () => {
  const folder = scratch();
  const env = { TMPDIR: folder, TRAPLINE_DATA: `${folder}/real`, TRAPLINE_TOKEN: 'token-'.repeat(6) };
  const service = await spawnService(['--demo'], env);
  await vi.waitFor(async () => expect((await service.get('/api/runs')).total).toBeGreaterThan(1), 60_000);

  expect(await service.kill('SIGINT')).toEqual([0, null]);

  expect(readdirSync(folder)).toEqual([]);
});
