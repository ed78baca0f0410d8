import type { Alert, StoredAlert } from '../domain/alert.ts';
import type { Step } from '../domain/step.ts';
import type { Judgement } from './judgement.ts';

export interface AlertRevision {
  /** Alerts that stand now and did not before. */
  readonly raised: StoredAlert[];
  /** Those of `raised` whose episode nobody has been told of. */
  readonly news: StoredAlert[];
  /** Alerts that still stand, perhaps at another index. */
  readonly kept: StoredAlert[];
  readonly withdrawn: StoredAlert[];
}

export interface Refold {
  /** The run's alerts so far, withdrawn ones too. */
  readonly stored: readonly StoredAlert[];
  readonly steps: readonly Step[];
  /** The index of the first judgement. */
  readonly from: number;
  readonly judgements: readonly Judgement[];
  readonly now: number;
}

/** Compares a run's alerts with those that new judgements give, so that one episode stays one alert. */
export function reviseAlerts({ stored, steps, from, judgements, now }: Refold): AlertRevision {
  const known = new Map(stored.map((alert) => [alert.id, alert]));
  const standing = judgements
    .flatMap(({ alerts }) => alerts)
    .map((alert): StoredAlert => {
      const { raised = now, feedback = null } = known.get(alert.id) ?? {};
      return { ...alert, raised, feedback, status: 'active' };
    });
  const ids = new Set(standing.map(({ id }) => id));
  const gone = stored.filter(
    (alert) => !ids.has(alert.id) && (alert.index! >= from || alert.status !== 'active'),
  );

  const wasActive = (alert: Alert): boolean => known.get(alert.id)?.status === 'active';
  const unheard = standing.filter((alert) => !known.has(alert.id));
  return {
    raised: standing.filter((alert) => !wasActive(alert)),
    news: gone.length > 0 && unheard.length > 0 ? withoutOverlaps(unheard, gone, steps, judgements) : unheard,
    kept: standing.filter(wasActive),
    withdrawn: gone.filter(wasActive).map((alert) => ({ ...alert, status: 'withdrawn' })),
  };
}

function withoutOverlaps(
  alerts: readonly StoredAlert[],
  told: readonly Alert[],
  steps: readonly Step[],
  judgements: readonly Judgement[],
): StoredAlert[] {
  const indexOf = new Map(steps.map((step, index) => [step.id, index]));
  const endOf = new Map(
    judgements.flatMap(({ continued, verdict }) => continued.map((id) => [id, verdict.index])),
  );
  const extent = (alert: Alert): [number, number] => {
    const indexes = alert.calls!.map((id) => indexOf.get(id) ?? alert.index!);
    return [Math.min(...indexes), Math.max(...indexes, endOf.get(alert.id) ?? 0)];
  };
  return alerts.filter((alert) => {
    const [start, end] = extent(alert);
    return !told.some((other) => {
      if (other.rule !== alert.rule || other.lane !== alert.lane) return false;
      const [otherStart, otherEnd] = extent(other);
      return otherStart <= end && start <= otherEnd;
    });
  });
}
