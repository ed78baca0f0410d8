import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/config.ts';
import { identityOf } from '../../src/domain/run.ts';
import { createEngine } from '../../src/engine/engine.ts';
import { learned, replayed, scriptedRuns } from './scripted-runs.ts';

const model = learned(scriptedRuns());
// Tasks with a history and a landscape, and new ones. The engine signs these steps itself.
const runs = [...scriptedRuns({ tasks: 10, seed: 2 }), ...scriptedRuns({ tasks: 10, prefix: 'new' })].map(
  (run) => ({
    ...run,
    steps: run.steps.map(({ step }) => step),
  }),
);
const anyRun = fc.constantFrom(...runs);
const SEEDED = { seed: 6, numRuns: 100 };

/** All of a verdict but the ids, which are made from the run's. */
const substance = ({ run_id: _, alerts, ...verdict }) => ({
  ...verdict,
  alerts: alerts.map(({ rule, severity }) => [rule, severity]),
});

test("changing a run's later steps, outcome, totals or id leaves its earlier verdicts as they were", () => {
  const property = fc.property(
    anyRun,
    anyRun,
    fc.integer({ min: 1, max: 4 }),
    fc.nat(9),
    fc.string(),
    (run, other, least, more, id) => {
      const kept = run.steps.slice(0, least + more);
      const later = other.steps.slice(more).map((step) => ({ ...step, id: `later-${step.id}` }));
      const changed = {
        ...run,
        run_id: id,
        outcome: 1 - run.outcome,
        cost_usd: 99,
        steps: [...kept, ...later],
      };
      const earlier = (some) => replayed(model, some).verdicts.slice(0, kept.length).map(substance);
      expect(earlier(changed)).toEqual(earlier(run));
    },
  );
  fc.assert(property, SEEDED);
});

test('a fingerprint owes nothing to what the run declares', () => {
  const property = fc.property(anyRun, fc.constantFrom('shell', 'tools', 'unknown'), (run, agent) => {
    const declared = {
      ...run,
      agent,
      model: agent,
      scaffold: agent,
      task_id: 'another',
      attributes: { agent },
    };
    const fingerprints = (some) => replayed(model, some).verdicts.map(({ fingerprint }) => fingerprint);
    expect(fingerprints(declared)).toEqual(fingerprints(run));
  });
  fc.assert(property, SEEDED);
});

test('runs scored in turns, from checkpoints, get the verdicts that each gets alone', () => {
  const engine = createEngine(model, parseConfig());
  const states = runs.map((run) => engine.start(identityOf(run)));
  const verdicts = runs.map(() => []);
  for (let index = 0; index < 20; index++) {
    for (const [i, { steps }] of runs.entries()) {
      if (index >= steps.length) continue;
      states[i] = structuredClone(states[i]);
      verdicts[i].push(engine.judge(states[i], steps[index]).verdict);
    }
  }
  expect(verdicts).toEqual(runs.map((run) => replayed(model, run).verdicts));
});
