import type { ReportName } from '../../analysis/catalogue.ts';
import { filterInUrl } from '../parts/filters.tsx';
import { countIn, type Query, withQuery } from '../place.ts';
import { type Resource, useResource } from './resource.ts';
import { runsPerAgent } from './sample.ts';
import { status } from './status.ts';

export interface SampledReport<Result> extends Resource<Result> {
  /** Present when only this many of each agent's latest runs were read. */
  readonly perAgent?: number;
}

/** Each step of the URL's `depth` reads this many times more. */
const DEEPER = 5;

export function deepened(budget: number): number {
  return budget * DEEPER ** (countIn('depth') ?? 0);
}

/** A report on the runs that the URL's filters choose, or on as many as fit `budget`. Null options wait. */
export function useReport<Result>(
  name: ReportName,
  options: Query | null,
  budget: number,
): SampledReport<Result> {
  const filter = filterInUrl();
  const agents = status.value?.agents.filter(({ agent }) => !filter.agent || agent === filter.agent);
  const perAgent = agents && runsPerAgent(agents, deepened(budget));
  const query = { ...filter, ...options, latest_per_agent: perAgent };
  return { ...useResource<Result>(agents && options ? withQuery(`reports/${name}`, query) : null), perAgent };
}
