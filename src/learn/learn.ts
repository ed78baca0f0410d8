import type { Judging } from '../config/judging.ts';
import { Refusal } from '../domain/refusal.ts';
import type { SignedRun } from '../domain/run.ts';
import { fitFingerprint } from '../models/fingerprint/fit.ts';
import { fitForecast } from '../models/forecast/forecast.ts';
import { fitLandscapes } from '../models/landscape/fit.ts';
import { isLabelled } from '../models/landscape/landscape.ts';
import { learnVocabulary } from '../models/procedures/vocabulary.ts';
import { fitHistory } from '../models/risk/history.ts';
import type { ModelFile } from './model-file.ts';
import { provenanceOf } from './provenance.ts';

export interface LearnOptions {
  /** The rules to backtest. By default the built-in ones. */
  readonly judging?: Judging;
  /** Keeps nothing about any one task, and marks the rules' records as not local. */
  readonly starter?: boolean;
  readonly progress?: (message: string) => void;
}

/** Fits every model. The same runs give the same file, in whatever order they come. */
export function learn(offered: readonly SignedRun[], options: LearnOptions = {}): ModelFile {
  const { starter = false } = options;
  const runs = offered.filter((run) => run.steps.length > 0).sort((a, b) => (a.run_id < b.run_id ? -1 : 1));
  if (runs.length === 0) throw new Refusal('invalid', 'There is nothing to learn from: no run has a step.');
  const labelled = runs.filter(isLabelled);
  const history = labelled.length > 0 ? fitHistory(labelled) : null;
  return {
    starter,
    learned_from: provenanceOf(runs, offered.length),
    backtest: [],
    procedures: learnVocabulary(runs.map((run) => run.steps.map((step) => step.atom))),
    landscapes: fitLandscapes(runs, { perTask: !starter }),
    fingerprint: fitFingerprint(runs),
    forecast: fitForecast(runs),
    risk: history && starter ? { ...history, difficulties: [], repositories: [] } : history,
  };
}
