import type { Config } from '../../config/config.ts';
import { explainRisk } from '../../domain/risk-reasons.ts';
import type { RouteRequest, Routing } from '../../domain/routing.ts';
import { identityOf, type Run, UNKNOWN_AGENT } from '../../domain/run.ts';
import type { Scores } from '../../domain/verdict.ts';
import type { LearnedModel } from '../../learn/model-file.ts';
import { chooseCourse } from '../../models/routing/probe.ts';
import { fitRouting, openProspects, type Prospects, type Task } from '../../models/routing/prospects.ts';
import { type Option, rank, scaleOf } from '../../models/routing/ranking.ts';
import { caveatsOf, choiceInWords, courseInWords } from '../../models/routing/reasons.ts';
import { signRun } from '../../signature/signer.ts';
import { round } from '../../stats/round.ts';

import { createFits, type Fits } from './fits.ts';

const KNOWS_NOTHING =
  'The model in use has not learned from your agents: let the service relearn, or use `trapline learn`.';

/** Routes by what one model knows. */
export class Router {
  readonly #model: LearnedModel;
  readonly #prospects: Prospects;
  readonly #fits: Fits;

  constructor(model: LearnedModel, config: Config) {
    this.#model = model;
    this.#fits = createFits(model.file.sketches, config);
    this.#prospects = openProspects(model.file.routing ?? fitRouting([]));
  }

  route(request: RouteRequest, probe: Run | undefined): Routing {
    return probe ? this.#judge(probe, request) : this.#choose(request);
  }

  /** Before a run. */
  #choose(request: RouteRequest): Routing {
    const task = { task_id: request.task_id, attributes: request.attributes ?? {} };
    const options = this.#options(request.candidates ?? this.#prospects.agents, task, request);
    const scale = scaleOf(options, request.objective);
    const ranking = rank(options, scale);
    const { basis, grounds } = this.#basis(task, scale.graded);
    return {
      decision: 'choose',
      agent: ranking[0]?.eligible ? ranking[0].agent : null,
      basis,
      reasons: [...choiceInWords(ranking, scale), ...grounds, ...caveatsOf(ranking)],
      ranking,
      probe: null,
      model_id: this.#model.id,
    };
  }

  /** During a run. When too little is known to advise a change, the run goes on. */
  #judge(offered: Run, request: RouteRequest): Routing {
    const attributes = { ...offered.attributes, ...request.attributes };
    const run = { ...offered, task_id: request.task_id ?? offered.task_id, attributes };
    const declared = request.agent ?? run.agent;
    const asDeclared = this.#scores({ ...run, agent: declared });
    const behaves_like = asDeclared.fingerprint[0]?.agent ?? UNKNOWN_AGENT;
    const isStranger = this.#prospects.of(declared, run).success === null && behaves_like !== UNKNOWN_AGENT;
    const agent = isStranger && !this.#model.starter ? behaves_like : declared;
    const { risk, risk_reasons } = agent === declared ? asDeclared : this.#scores({ ...run, agent });

    const spent_usd = request.cost_usd ?? run.cost_usd ?? null;
    const probe = { steps: run.steps.length, behaves_like, risk, spent_usd };
    const rivals = (request.candidates ?? this.#prospects.agents).filter((name) => name !== agent);
    const [expected, ...others] = this.#options([agent, ...rivals], run, request) as [Option, ...Option[]];
    const { basis, grounds } = this.#basis(run, expected.success !== null);
    const likeness = [
      behaves_like === UNKNOWN_AGENT ? 'It behaves like no known agent.' : `It behaves like ${behaves_like}.`,
      ...(agent === declared ? [] : ["That agent's record stands in for its own, which is too short."]),
    ];
    const common = { probe, model_id: this.#model.id };
    if (basis === 'none' || risk === null || this.#model.file.starter_risk) {
      const reasons = ['Too little is known of this agent to advise a change.', ...likeness, ...grounds];
      const ranking = rank(others, scaleOf(others, request.objective));
      return { decision: 'continue', agent: null, basis: 'none', reasons, ranking, ...common };
    }

    const success = round(1 - risk, 3);
    const course = chooseCourse({ ...probe, expected, success }, others, request.objective);
    const { decision, ranking, rival } = course;
    const worries = Object.values(explainRisk(risk_reasons)).flat();
    const reasons = [
      ...courseInWords(course),
      ...(worries.length > 0 ? [`Its risk is raised because ${worries.join('; ')}.`] : []),
      ...likeness,
      ...grounds,
      ...caveatsOf(ranking),
    ];
    return {
      decision,
      agent: decision === 'escalate' ? rival!.agent : null,
      basis,
      reasons,
      ranking,
      ...common,
    };
  }

  #scores(run: Run): Scores {
    const state = this.#model.start(identityOf(run));
    return signRun(run)
      .steps.map((step) => this.#model.score(state, step))
      .at(-1)!;
  }

  #basis(task: Task, graded: boolean): { basis: Routing['basis']; grounds: string[] } {
    if (!graded) return { basis: 'none', grounds: this.#model.file.routing ? [] : [KNOWS_NOTHING] };
    const outcomes = this.#prospects.outcomesOn(task);
    if (outcomes > 0)
      return { basis: 'task', grounds: [`Earlier runs of this task with an outcome: ${outcomes}.`] };
    return {
      basis: 'agents',
      grounds: ["This task has no history, so the chances are the agents' usual ones."],
    };
  }

  #options(agents: readonly string[], task: Task, { objective: { spec } }: RouteRequest): Option[] {
    const fitOf = spec === undefined ? () => null : this.#fits(spec);
    return [...new Set(agents)].map((agent) => ({ ...this.#prospects.of(agent, task), fit: fitOf(agent) }));
  }
}

const routers = new WeakMap<LearnedModel, Router>();

export function routerOf(model: LearnedModel, config: Config): Router {
  if (!routers.has(model)) routers.set(model, new Router(model, config));
  return routers.get(model)!;
}
