import type { SignedRun } from '../../domain/run.ts';
import { tally } from '../../stats/group.ts';
import { round } from '../../stats/round.ts';
import { fitSoftmaxRegression, type SetExample } from '../../stats/softmax-regression.ts';
import { commonestCues, placesOf, vocabularyOf } from '../features/vocabulary.ts';
import { type FingerprintData, strengthOf } from './fingerprint.ts';
import { mannersOf } from './manner.ts';

const CUES = 6144;
const STEPS = 200;
const PREFIXES = [1, 3, 5, 10, 20];

export function fitFingerprint(runs: readonly SignedRun[]): FingerprintData {
  const agents = [...new Set(runs.map((run) => run.agent))].sort();
  const manners = runs.map((run) => mannersOf(run, STEPS));
  const cues = commonestCues(tally(manners.flatMap((steps) => [...new Set(steps.flat())])), 2, CUES);
  const vocabulary = vocabularyOf(cues);
  const examples = runs.flatMap((run, i): SetExample[] => {
    const steps = manners[i]!;
    return [...PREFIXES.filter((length) => length < steps.length), steps.length].map((length) => {
      const on = placesOf([...new Set(steps.slice(0, length).flat())], vocabulary);
      return { on, strength: strengthOf(on.length), label: agents.indexOf(run.agent) };
    });
  });
  const weights = fitSoftmaxRegression(examples, cues.length, agents.length);
  return { agents, cues, weights: Array.from(weights, (weight) => round(weight, 2)) };
}
