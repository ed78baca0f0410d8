import { sum } from './mean.ts';
import { type Random, randomIndex, seededRandom } from './random.ts';
import { dot, meanVector, type Sparse, squaredLength } from './sparse.ts';

export interface KMeansOptions {
  readonly clusters: number;
  readonly dimensions: number;
  readonly restarts?: number;
  readonly seed?: number;
}

const MAX_ROUNDS = 30;

/** Each point's nearest centre so far, and its squared distance from it. */
interface Assignment {
  readonly clusters: number[];
  readonly distances: Float64Array;
}

function unassigned(points: readonly Sparse[]): Assignment {
  return { clusters: points.map(() => 0), distances: new Float64Array(points.length).fill(Infinity) };
}

/** Gives `cluster` the points that are nearer to `centre` than to their own. */
function attract(points: readonly Sparse[], centre: Float64Array, cluster: number, to: Assignment): void {
  const centreLength = squaredLength(centre);
  for (let i = 0; i < points.length; i++) {
    const point = points[i]!;
    const distance = Math.max(0, squaredLength(point.values) - 2 * dot(point, centre) + centreLength);
    if (distance >= to.distances[i]!) continue;
    to.distances[i] = distance;
    to.clusters[i] = cluster;
  }
}

function drawByWeight(weights: Float64Array, random: Random): number {
  let left = random() * sum(weights);
  for (let i = 0; i < weights.length; i++) {
    left -= weights[i]!;
    if (left < 0) return i;
  }
  return 0;
}

/** The k-means++ start: each new centre is a point drawn by its squared distance from the others. */
function spreadOut(points: readonly Sparse[], options: KMeansOptions, random: Random): Assignment {
  const assignment = unassigned(points);
  for (let cluster = 0; cluster < options.clusters; cluster++) {
    const first = cluster === 0;
    const chosen = first ? randomIndex(points.length, random) : drawByWeight(assignment.distances, random);
    attract(points, meanVector([points[chosen]!], options.dimensions), cluster, assignment);
  }
  return assignment;
}

function settle(points: readonly Sparse[], options: KMeansOptions, start: Assignment): Assignment {
  let current = start;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const next = unassigned(points);
    for (let cluster = 0; cluster < options.clusters; cluster++) {
      const members = points.filter((_, i) => current.clusters[i] === cluster);
      if (members.length > 0) attract(points, meanVector(members, options.dimensions), cluster, next);
    }
    if (next.clusters.every((cluster, i) => cluster === current.clusters[i])) return next;
    current = next;
  }
  return current;
}

/** Each point's cluster, from the tightest of several runs of Lloyd's algorithm. */
export function kMeans(points: readonly Sparse[], options: KMeansOptions): number[] {
  if (points.length === 0) return [];
  const random = seededRandom(options.seed);
  const tries = Array.from({ length: options.restarts ?? 4 }, () =>
    settle(points, options, spreadOut(points, options, random)),
  );
  return tries.reduce((best, next) => (sum(next.distances) < sum(best.distances) ? next : best)).clusters;
}
