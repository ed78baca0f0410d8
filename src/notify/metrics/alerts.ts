import type { Alert } from '../../domain/alert.ts';
import type { Cohorts } from './cohorts.ts';
import type { Exposition } from './exposition.ts';
import type { Tally } from './tally.ts';

export function countAlerts(
  exposition: Exposition,
  cohorts: Cohorts,
): (raised: readonly Alert[], withdrawn: readonly Alert[]) => void {
  const labels = [...cohorts.labels, 'rule', 'severity'];
  const raisings = exposition.tally({ name: 'alerts', help: 'Alerts raised.', labels });
  const withdrawals = exposition.tally({
    name: 'alerts_withdrawn',
    help: 'Alerts that a late report took back.',
    labels,
  });
  const diagnoses = exposition.tally({
    name: 'diagnoses',
    help: 'Trap alerts, by diagnosis family.',
    labels: [...cohorts.labels, 'family'],
    retractable: true,
  });
  raisings.add(cohorts.overflow, 0, 'drift', 'warning');
  withdrawals.add(cohorts.overflow, 0, 'drift', 'warning');

  function count(alerts: readonly Alert[], tally: Tally, sign: number): void {
    for (const alert of alerts) {
      const cohort = cohorts.of(alert);
      tally.add(cohort, 1, alert.rule, alert.severity);
      const { family } = alert.details;
      if (alert.rule === 'trap' && typeof family === 'string') diagnoses.add(cohort, sign, family);
    }
  }

  return (raised, withdrawn) => {
    count(raised, raisings, 1);
    count(withdrawn, withdrawals, -1);
  };
}
