import type { Section } from '../report.ts';
import { MET_FIELD, type ScoreResult } from './result.ts';

/** Under this many runs, an agent's mean says little. */
const FEWEST_RUNS = 10;

function agentSection({ spec, against, parts, agents }: ScoreResult): Section {
  const few = agents.filter(({ runs }) => runs < FEWEST_RUNS).map(({ agent }) => agent);
  const notes =
    few.length > 0 ? [`Too few runs (under ${FEWEST_RUNS}) to trust the mean of ${few.join(', ')}.`] : [];
  if (against !== null) {
    return {
      title: `Mean score under ${spec} against ${against}`,
      notes,
      columns: ['agent', 'runs', spec, against, 'difference'],
      rows: agents.map((row) => [row.agent, row.runs, row.score, row.against, row.difference]),
    };
  }
  return {
    title: `Mean score under ${spec}, and the share of runs that meet each part`,
    notes,
    columns: ['agent', 'runs', 'score', ...parts.map(({ name, points }) => (points < 0 ? `-${name}` : name))],
    rows: agents.map((row) => [row.agent, row.runs, row.score, ...row.met]),
  };
}

export function sections(result: ScoreResult): Section[] {
  const { runs, limit } = result;
  if (runs.length === 0) return [{ title: 'Scores', notes: ['There are no runs to score.'] }];
  const listed = runs.slice(0, limit);
  const runSection: Section = {
    title: 'Runs',
    notes: runs.length > limit ? [`The first ${limit} of ${runs.length}: raise --limit for more.`] : [],
    columns: [
      'run',
      'score',
      ...(result.against === null ? [] : ['difference']),
      ...Object.values(MET_FIELD),
    ],
    rows: listed.map((run) => [
      run.run_id,
      run.score,
      ...(run.difference === undefined ? [] : [run.difference]),
      ...Object.values(MET_FIELD).map((field) => run[field].join(' ')),
    ]),
  };
  const stepSection: Section = {
    title: 'Reward of each step',
    columns: ['run', 'step', 'atom', 'reward'],
    rows: listed.flatMap(({ run_id, steps = [] }) =>
      steps.map(({ index, atom, reward }) => [run_id, index, atom, reward]),
    ),
  };
  return [agentSection(result), runSection, ...(runs[0]!.steps ? [stepSection] : [])];
}
