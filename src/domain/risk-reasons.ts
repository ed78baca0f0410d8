/** What a reason speaks of. Only `behaviour` is the run's own doing. */
export type ReasonSource = 'history' | 'behaviour';

interface Reason {
  readonly source: ReasonSource;
  readonly words: string;
}

const history = (words: string): Reason => ({ source: 'history', words });
const behaviour = (words: string): Reason => ({ source: 'behaviour', words });

/** The codes in a verdict's `risk_reasons`. Each names something that raises the risk. */
export const RISK_REASONS = {
  agent_record: history('this agent fails often'),
  hard_task: history('earlier runs of this task failed more than usual'),
  hard_repository: history('tasks in this repository fail more than usual'),
  long_run: behaviour('it has taken many steps for this agent'),
  wide_search: behaviour('it has spent long exploring'),
  many_edits: behaviour('its changes are many or spread over several files'),
  errors: behaviour('its steps have been failing'),
  repeats: behaviour('it repeats earlier calls'),
  unchecked: behaviour('its changes lack a passing check'),
  trap_region: behaviour('its steps resemble those of failed runs'),
} as const;

export type RiskReason = keyof typeof RISK_REASONS;

/** The plain words for these codes, with what was known beforehand apart from what the run did. */
export function explainRisk(codes: readonly string[]): Record<ReasonSource, string[]> {
  const explained: Record<ReasonSource, string[]> = { history: [], behaviour: [] };
  for (const code of codes) {
    if (!Object.hasOwn(RISK_REASONS, code)) continue;
    const { source, words } = RISK_REASONS[code as RiskReason];
    explained[source].push(words);
  }
  return explained;
}
