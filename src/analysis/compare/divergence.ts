import { jsd } from '../../stats/jsd.ts';
import { figure } from '../../stats/round.ts';
import type { Part } from '../parts.ts';
import type { Study } from '../study.ts';
import { fields, matrix, table } from '../table.ts';
import { againstNoise, type Divergence, FEWEST_TO_HALVE, noiseFloor } from './noise-floor.ts';

export interface DivergenceMatrix {
  readonly notes: readonly string[];
  readonly agents: readonly string[];
  /** In bits. Rows and columns follow `agents`. */
  readonly jsd: readonly (readonly (number | null)[])[];
  /** By agent. */
  readonly noise_floor: readonly (number | null)[];
  /** Closest first. */
  readonly pairs: readonly ({ readonly a: string; readonly b: string } & Divergence)[];
}

const SHOWN_PAIRS = 10;

function measure(study: Study): DivergenceMatrix {
  const { groups, notes } = study.rivals(1);
  const agents = groups.map(({ agent }) => agent);
  const shares = groups.map(({ runs }) => study.procedures.sharesOf(runs));
  const floors = groups.map(({ runs }) => noiseFloor(runs, study.procedures));
  const divergences = shares.map((row) => shares.map((column) => jsd(row, column)));
  const pairs = agents.flatMap((b, j) =>
    agents
      .slice(0, j)
      .map((a, i) => ({ a, b, ...againstNoise(divergences[i]![j]!, floors[i]!, floors[j]!) })),
  );
  if (agents.length < 2) {
    notes.push('There is no second agent to compare with: try --by model, or an attribute.');
  }
  if (floors.some(({ usual }) => Number.isNaN(usual))) {
    notes.push(`Too few runs for a noise floor where it is blank: it takes ${FEWEST_TO_HALVE}.`);
  }
  return {
    notes,
    agents,
    jsd: divergences.map((row) => row.map((divergence) => figure(divergence, 4))),
    noise_floor: floors.map(({ usual }) => figure(usual, 4)),
    pairs: pairs.sort((x, y) => (x.jsd ?? 1) - (y.jsd ?? 1)),
  };
}

export const divergence: Part<DivergenceMatrix> = {
  detail: 'atoms',
  measure,
  sections({ notes, agents, jsd, noise_floor, pairs }) {
    const cells = jsd.map((row, i) => row.with(i, noise_floor[i]!));
    const reading =
      "The diagonal is the noise floor: the divergence of two random halves of that agent's runs.";
    const square = matrix('Divergence of procedures (JSD, bits)', agents, cells, [reading, ...notes]);
    if (pairs.length === 0) return [square];
    const columns = fields('a', 'b', 'jsd', 'times_floor', 'beyond_noise');
    return [square, table('Closest pairs', pairs.slice(0, SHOWN_PAIRS), columns)];
  },
};
