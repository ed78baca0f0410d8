import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { report } from '../../src/analysis/experiment/report.ts';
import { randomArm } from '../../src/engine/recovery/arms.ts';
import { seededRandom } from '../../src/stats/random.ts';
import { scratch, startService, trapline } from '../support/service.ts';

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const stored = (id, fields) => ({ run_id: id, agent: 'a', attributes: {}, steps: [], arm: null, ...fields });
const fork = (parent, arm, outcome, task_id = parent) =>
  stored(`${parent}.${arm}`, { task_id, outcome, attributes: { recovery: 'fork', parent, arm } });
const drawn = (arm, runs, resolved) =>
  times(runs, (i) => stored(`${arm}${i}`, { arm, outcome: Number(i < resolved) }));
const analyse = (runs) => report.run(runs, {}, {});

test('forks are compared in pairs, by an exact sign test', async () => {
  // Eight pairs gain, one loses and three agree: 10 of the 512 sign patterns are as good.
  const pairs = times(12, (i) => [fork(`p${i}`, 'baseline', +(i >= 8)), fork(`p${i}`, 'note', +(i !== 8))]);
  const unpaired = [fork('q', 'note', 1), fork('q', 'baseline', undefined)];

  const [trial] = (await analyse([...pairs.flat(), ...unpaired])).agents;

  expect(trial.arms).toMatchObject([
    { arm: 'baseline', runs: 12, unlabelled: 1, resolved: 4 },
    { arm: 'note', runs: 13, resolved: 12 },
  ]);
  const [contrast] = trial.contrasts;
  expect(contrast).toMatchObject({ size: 12, difference: 0.583, p_value: 0.0195, too_few: false });
  expect(contrast.interval[0]).toBeGreaterThan(0);
});

test('pairs of one task count as one piece of evidence', async () => {
  const pairs = times(20, (i) => [fork(`p${i}`, 'baseline', 0, 't'), fork(`p${i}`, 'hot', 1, 't')]);
  const [{ contrasts, notes }] = (await analyse(pairs.flat())).agents;
  expect(contrasts).toMatchObject([{ size: 20, tasks: 1, p_value: 0.5, interval: null }]);
  expect(notes).toEqual([expect.stringContaining('Too few tasks')]);
});

test("drawn arms are compared by Fisher's test, among triggered runs only", async () => {
  const untriggered = times(30, (i) => stored(`u${i}`, { outcome: 1, attributes: { arm: 'baseline' } }));
  const result = await analyse([...drawn('baseline', 12, 3), ...drawn('note', 12, 9), ...untriggered]);
  const contrasts = [{ arm: 'note', difference: 0.5, p_value: 0.0196 }];
  expect(result).toMatchObject({ runs: 54, triggered: 24, agents: [{ design: 'unpaired', contrasts }] });
});

test('it says when there are too few, and when the draw was not fair', async () => {
  const text = JSON.stringify(
    report.sections(await analyse([...drawn('baseline', 3, 0), ...drawn('note', 60, 9)])),
  );
  expect(text).toContain('Too few to judge note');
  expect(text).toContain('too uneven');
});

test('an arm that does nothing is seldom found to help', async () => {
  const random = seededRandom(1);
  const resolved = () => times(9, random).filter((draw) => draw < 0.4).length;
  const trials = times(300, () =>
    analyse([...drawn('baseline', 9, resolved()), ...drawn('hot', 9, resolved())]),
  );
  const found = (await Promise.all(trials)).filter(({ agents }) => agents[0].contrasts[0].p_value < 0.05);
  expect(found.length).toBeLessThanOrEqual(15);
});

test('the store and its export give the same report', async () => {
  const config = { recovery: { mode: 'experiment', rules: ['edit_streak'] } };
  const service = await startService({ config });
  for (let n = 0; n < 8; n++) {
    for (let i = 0; i < (n < 6 ? 5 : 2); i++) {
      await service.step(`r${n}`, { agent: 'a', tool: 'bash', args: { command: `echo ${i} >> a.py` } });
    }
    await service.post(`/api/runs/r${n}/outcome`, { outcome: n % 2 });
  }
  const [runs, settings] = ['runs.jsonl', 'trapline.yaml'].map((name) => join(scratch(), name));
  writeFileSync(settings, JSON.stringify(config));
  writeFileSync(runs, (await trapline(['export', '--data', service.data])).stdout);

  const live = await service.get('/api/reports/experiment');
  const offline = await trapline(['experiment', runs, '--config', settings, '--json']);

  expect(live.triggered).toBe(6);
  expect(live.agents[0].arms[0].runs).toBe(
    times(6, (n) => randomArm(`r${n}`)).filter((arm) => arm === 'baseline').length,
  );
  expect(JSON.parse(offline.stdout)).toEqual(live);
});
