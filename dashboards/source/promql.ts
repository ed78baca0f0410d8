/** Runs are chosen by these variables. A label that is not configured matches "All". */
const COHORT = 'agent=~"$agent", repository=~"$repository", team=~"$team"';
export const INSTANCE = 'instance=~"$instance"';

/** The dashboard's time range, for figures that sum it up. */
export const RANGE = '$__range';
/** Runs take minutes, so their shares are taken over a window that the reader chooses. */
export const WINDOW = '$window';
export const MOMENT = '$__rate_interval';

export interface Scope {
  readonly over: string;
  readonly by?: string;
  readonly where?: string;
  /** The variables that apply. By default the cohort's. */
  readonly within?: string;
}

function series(metric: string, { over, where, within = COHORT }: Scope): string {
  return `trapline_${metric}{${[within, where].filter(Boolean).join(', ')}}[${over}]`;
}

function summed(expression: string, by: string | undefined): string {
  return by ? `sum by (${by}) (${expression})` : `sum(${expression})`;
}

/** Each process's growth is taken before the sum, which keeps it right across restarts. */
export function growth(name: string, scope: Scope): string {
  return summed(`increase(${series(`${name}_total`, scope)})`, scope.by);
}

export function perSecond(name: string, scope: Scope): string {
  return summed(`rate(${series(`${name}_total`, scope)})`, scope.by);
}

/** The growth of a figure that can fall, less what was taken back. */
export function net(name: string, scope: Scope): string {
  const added = series(`${name}_total`, scope);
  const retracted = series(`${name}_retracted_total`, scope);
  return summed(`increase(${added}) - increase(${retracted})`, scope.by);
}

/** Where there is nothing to divide by, there is no point. */
export function ratio(part: string, whole: string): string {
  return `${part} / (${whole} > 0)`;
}

/** A run may start before a window and fall into a trap inside it, so a thin window needs the clamp. */
export function share(part: string, whole: string): string {
  return `clamp(${ratio(part, whole)}, 0, 1)`;
}

/** A ratio for each of `parts`, which has a label that `whole` lacks. */
export function ratios(parts: string, whole: string): string {
  return `${parts} / on () group_left () (${whole} > 0)`;
}

export function mix(parts: string, whole: string): string {
  return `clamp(${ratios(parts, whole)}, 0, 1)`;
}

export function shareOfRuns(name: string, scope: Scope): string {
  return share(net(name, scope), net('runs', { ...scope, where: undefined }));
}

export function passRate(name: string, scope: Scope): string {
  const passed = net(name, { ...scope, where: 'outcome="pass"' });
  return share(passed, net(name, { ...scope, where: 'outcome=~"pass|fail"' }));
}

export function quantile(q: number, histogram: string, scope: Scope): string {
  return `histogram_quantile(${q}, sum by (le) (rate(${series(`${histogram}_bucket`, scope)})))`;
}
