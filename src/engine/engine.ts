import type { Judging } from '../config/judging.ts';
import { BUILT_IN_RULES } from '../config/rules.ts';
import type { Alert } from '../domain/alert.ts';
import { Refusal } from '../domain/refusal.ts';
import { AT_START, type RunIdentity, type Standing } from '../domain/run.ts';
import type { SignedStep } from '../domain/step.ts';
import type { Scores, Verdict } from '../domain/verdict.ts';
import type { Model } from '../models/model.ts';
import {
  compileReward,
  type Earnings,
  earn,
  partsMet,
  type Reward,
  scoreOf,
  startEarning,
} from '../patterns/reward.ts';
import { type SigningState, sign, startSigning } from '../signature/signer.ts';
import { alertId, alertOf } from './alerts.ts';
import { endingAfter } from './ending.ts';
import type { Engine, Judgement } from './judgement.ts';
import { enterLane, type Lane } from './lanes.ts';
import { remember } from './recent.ts';
import { advise } from './recovery/advice.ts';
import { createRulebook, type Rulebook } from './rulebook.ts';
import type { Moment } from './rules/rule.ts';

interface RunState {
  readonly run: RunIdentity;
  readonly signing: SigningState;
  readonly scoring: unknown;
  readonly highRiskLevel: number | null;
  readonly lanes: Lane[];
  /** The states of the rules that span the run. */
  readonly watches: unknown[];
  readonly earnings: Earnings[];
  readonly standing: { -readonly [Field in keyof Standing]: Standing[Field] };
  steps: number;
  /** The risk after the latest step that was no `think`. */
  riskBefore: number | null;
}

interface Compiled {
  readonly rulesFor: Rulebook;
  readonly rewards: readonly Reward[];
}

type Watched = Omit<Judgement, 'verdict'> & Pick<Verdict, 'advice'>;

function stand(standing: RunState['standing'], signed: SignedStep, verdict: Verdict): void {
  standing.ending = endingAfter(standing.ending, signed);
  standing.access ||= verdict.region === 'core';
  standing.repair ||= verdict.region === 'core' && standing.trap;
  standing.trap ||= verdict.region === 'trap';
  standing.region = verdict.region;
  standing.risk = verdict.risk;
  standing.resembles = verdict.fingerprint[0]?.agent ?? null;
  if (verdict.advice) standing.arm = verdict.advice.arm;
}

/** Compiles the settings that the schema cannot check, and refuses a bad one by its key. */
export function compileJudging({ rules, recovery, scores }: Judging): Compiled {
  const names = [...BUILT_IN_RULES, ...rules.custom.map(({ name }) => name)];
  const stranger = recovery.rules.find((name) => !names.includes(name));
  if (stranger !== undefined) {
    throw new Refusal('invalid', `recovery.rules: "${stranger}" is none of ${names.join(', ')}`);
  }
  const rewards = [
    ...scores.built_in.map((name) => compileReward(name, name)),
    ...scores.custom.map((spec, at) => compileReward(spec, `scores.custom.${at}`)),
  ];
  return { rulesFor: createRulebook(rules), rewards };
}

export function createEngine(model: Model, judging: Judging): Engine {
  const { rulesFor, rewards } = compileJudging(judging);

  function start(run: RunIdentity): RunState {
    return {
      run,
      signing: startSigning(),
      scoring: model.start(run),
      highRiskLevel: model.highRiskLevel(run),
      lanes: [],
      watches: [],
      earnings: rewards.map(startEarning),
      standing: { ...AT_START },
      steps: 0,
      riskBefore: null,
    };
  }

  function watch(state: RunState, signed: SignedStep, scores: Scores): Watched {
    const { run, riskBefore, highRiskLevel } = state;
    const rules = rulesFor(run);
    const lane = enterLane(state.lanes, signed.step, rules);
    const thinks = signed.atom === 'think';
    if (!thinks) {
      remember(lane.recent, signed);
      state.riskBefore = scores.risk;
    }
    const moment: Moment = { signed, scores, recent: lane.recent, riskBefore, highRiskLevel };
    const site = { run, step: signed.step, index: state.steps };
    const alerts: Alert[] = [];
    const continued: string[] = [];
    rules.forEach((applied, at) => {
      const { rule, exclude } = applied;
      if ((thinks && !rule.seesThinking) || exclude.some((fits) => fits(signed))) return;
      const { watches } = rule.spansRun ? state : lane;
      watches[at] ??= rule.start();
      const finding = rule.watch(watches[at], moment);
      if (finding?.kind === 'raised') {
        alerts.push(alertOf(site, applied, finding, model.recordOf(applied, run)));
      } else if (finding) {
        continued.push(alertId(site, applied, finding));
      }
    });
    return { alerts, continued, advice: advise(judging.recovery, run, alerts, moment) };
  }

  function judgeSigned(state: RunState, signed: SignedStep): Judgement {
    const scores = model.score(state.scoring, signed);
    const { alerts, continued, advice } = watch(state, signed, scores);
    const verdict: Verdict = {
      run_id: state.run.run_id,
      index: state.steps++,
      tool: signed.step.tool,
      atom: signed.atom,
      failed: signed.failed,
      keys: signed.keys,
      ...scores,
      alerts: alerts.map(({ id, rule, severity }) => ({ id, rule, severity })),
      advice,
    };
    stand(state.standing, signed, verdict);
    for (let at = 0; at < rewards.length; at++) earn(rewards[at]!, state.earnings[at]!, signed);
    return { verdict, alerts, continued };
  }

  function standing(state: RunState): Standing {
    const scores = rewards.map((reward, at) => [
      reward.name,
      scoreOf(reward, partsMet(reward, state.earnings[at]!)),
    ]);
    return { ...state.standing, scores: Object.fromEntries(scores) };
  }

  const engine: Engine<RunState> = {
    start,
    judge: (state, step) => judgeSigned(state, sign(state.signing, step)),
    judgeSigned,
    standing,
  };
  return engine;
}
