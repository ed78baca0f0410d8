import type { Requirement } from '../config/reward-spec.ts';
import type { Atom } from '../domain/atom.ts';

/** What a requirement of a reward spec asks, in the pattern language. Empty if it asks nothing. */
export function patternOf(requirement: Requirement): string {
  const { require_any, require_sequence, require_absent_before, pattern, match } = requirement;
  const { before_first, min_occurrences = 1 } = requirement;
  const filler = before_first ? `!${before_first}` : 'any';
  const allowed = (atoms: readonly Atom[]): string => {
    const kept = atoms.filter((atom) => atom !== before_first);
    return kept.length > 0 ? `(${kept.join(' | ')})` : '!any';
  };
  const occurring = (sequence: string): string => {
    const again = min_occurrences > 1 ? ` (${filler}* ${sequence}){${min_occurrences - 1}}` : '';
    return `${before_first ? `^ ${filler}* ` : ''}${sequence}${again}`;
  };
  const maxGap = requirement.contiguous ? 1 : requirement.max_gap;
  const inOrder = (atoms: readonly Atom[]): string =>
    occurring(atoms.map((atom) => allowed([atom])).join(gapOf(filler, maxGap)));
  const target = before_first ?? 'edit';
  const clauses = [
    require_any && occurring(allowed(require_any)),
    require_sequence && inOrder(require_sequence),
    pattern && inOrder(pattern),
    require_absent_before && `^ !(${require_absent_before.join(' | ')})* ${target}`,
    match,
  ];
  return clauses.filter(Boolean).join(' and ');
}

/** A gap of 1 is the very next step. */
function gapOf(filler: string, maxGap: number | undefined): string {
  if (maxGap === undefined) return ` ${filler}* `;
  return maxGap === 1 ? ' ' : ` ${filler}{0,${maxGap - 1}} `;
}
