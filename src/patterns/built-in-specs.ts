import { type BuiltInSpec, type RewardSpec, rewardSpecSchema } from '../config/reward-spec.ts';

const LOOKS_FIRST = { require_any: ['search_repo', 'read_file'], min_occurrences: 2, before_first: 'edit' };
const EDITS_BLIND = { require_absent_before: ['search_repo', 'read_file'], before_first: 'edit' };
const TESTS_FIRST = { require_sequence: ['run_test'], before_first: 'edit' };
const EDITS = { require_any: ['edit'] };
const TESTS_AN_EDIT = { require_sequence: ['edit', 'run_test'], max_gap: 5 };
const SUBMITS = { require_any: ['submit'] };
const EDIT_STREAK = { pattern: ['edit', 'edit', 'edit', 'edit', 'edit'], contiguous: true };
const TEST_THRASH = { pattern: ['run_test', 'run_test', 'run_test'], contiguous: true };

/** ProcGrep's three specs: that of its Table 9, and the two of its appendix A.3. */
const SPECS: Record<BuiltInSpec, object> = {
  best_practice: {
    phases: [
      { name: 'exploration', reward: 0.1, ...LOOKS_FIRST },
      { name: 'implementation', reward: 0.15, ...EDITS },
      { name: 'test_verification', reward: 0.25, ...TESTS_AN_EDIT },
      { name: 'completion', reward: 0.1, ...SUBMITS },
    ],
    bonuses: [{ name: 'test_driven', reward: 0.1, ...TESTS_FIRST }],
    penalties: [
      { name: 'edit_streak', penalty: 0.15, ...EDIT_STREAK },
      { name: 'no_search', penalty: 0.05, ...EDITS_BLIND },
    ],
  },
  test_driven: {
    phases: [
      { name: 'exploration', reward: 0.1, ...LOOKS_FIRST },
      { name: 'test_first', reward: 0.2, ...TESTS_FIRST },
      { name: 'implementation', reward: 0.1, ...EDITS },
      { name: 'verification', reward: 0.3, ...TESTS_AN_EDIT },
    ],
    penalties: [{ name: 'edit_streak', penalty: 0.15, ...EDIT_STREAK }],
  },
  patch_driven: {
    phases: [
      { name: 'localization', reward: 0.2, ...LOOKS_FIRST },
      { name: 'implementation', reward: 0.3, ...EDITS },
      { name: 'completion', reward: 0.2, ...SUBMITS },
    ],
    penalties: [
      { name: 'test_thrash', penalty: 0.15, ...TEST_THRASH },
      { name: 'edit_streak', penalty: 0.1, ...EDIT_STREAK },
    ],
  },
};

export function builtInSpec(name: BuiltInSpec): RewardSpec {
  return rewardSpecSchema.parse({ name, ...SPECS[name] });
}
