import { type SignedRun, UNKNOWN_AGENT } from '../../domain/run.ts';
import type { Scores } from '../../domain/verdict.ts';
import { softmax } from '../../stats/logistic.ts';
import { round } from '../../stats/round.ts';
import { topIndices } from '../../stats/top.ts';
import type { Cue } from '../features/cue.ts';
import { vocabularyOf } from '../features/vocabulary.ts';
import { mannersOf } from './manner.ts';

const SHOWN = 3;

/** The fingerprint probe, as the model file holds it. */
export interface FingerprintData {
  readonly agents: readonly string[];
  readonly cues: readonly Cue[];
  /** A row for each cue, a column for each agent. */
  readonly weights: readonly number[];
}

/** What a run has shown of itself. */
export interface Evidence {
  /** One bit for each cue of the vocabulary. A cue counts once, however often it recurs. */
  readonly seen: Uint8Array;
  distinct: number;
  /** By agent: the weights of the cues seen. */
  readonly totals: number[];
}

export type Fingerprint = Scores['fingerprint'];

export interface Fingerprinter {
  start(): Evidence;
  take(evidence: Evidence, manner: readonly Cue[]): void;
  identify(evidence: Evidence): Fingerprint;
}

export function strengthOf(distinct: number): number {
  return 1 / Math.sqrt(Math.max(1, distinct));
}

export function createFingerprinter(data: FingerprintData): Fingerprinter {
  const { agents } = data;
  const vocabulary = vocabularyOf(data.cues);
  const weights = Float32Array.from(data.weights);
  const chances = new Float64Array(agents.length);
  return {
    start: () => ({
      seen: new Uint8Array(Math.ceil(vocabulary.size / 8)),
      distinct: 0,
      totals: agents.map(() => 0),
    }),
    take(evidence, manner) {
      const { seen, totals } = evidence;
      for (const cue of manner) {
        const place = vocabulary.get(cue);
        if (place === undefined || seen[place >> 3]! & (1 << (place & 7))) continue;
        seen[place >> 3]! |= 1 << (place & 7);
        evidence.distinct++;
        for (let agent = 0; agent < totals.length; agent++)
          totals[agent]! += weights[place * totals.length + agent]!;
      }
    },
    identify({ totals, distinct }) {
      if (distinct === 0) return [{ agent: UNKNOWN_AGENT, p: 1 }];
      const strength = strengthOf(distinct);
      for (let agent = 0; agent < agents.length; agent++) chances[agent] = strength * totals[agent]!;
      softmax(chances);
      return topIndices(chances, SHOWN).map((agent) => ({
        agent: agents[agent]!,
        p: round(chances[agent]!, 3),
      }));
    },
  };
}

/** The fingerprint of a whole run, or of its first steps. */
export function fingerprintOf(fingerprinter: Fingerprinter, run: SignedRun, steps = Infinity): Fingerprint {
  const evidence = fingerprinter.start();
  for (const manner of mannersOf(run, steps)) fingerprinter.take(evidence, manner);
  return fingerprinter.identify(evidence);
}
