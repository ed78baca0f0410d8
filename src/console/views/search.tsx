import type { VNode } from 'preact';
import type { GrepResult } from '../../analysis/grep/report.ts';
import { ATOMS } from '../../domain/atom.ts';
import { useReport } from '../api/report.ts';
import { STEP_BUDGETS } from '../api/sample.ts';
import { Meter, Outcome } from '../parts/badges.tsx';
import { Filters, useDraft } from '../parts/filters.tsx';
import { Empty, Footnote, Page, Panel } from '../parts/layout.tsx';
import { RunName } from '../parts/links.tsx';
import { Loaded, SampleNote } from '../parts/notices.tsx';
import { Strip, StripLegend } from '../parts/strip.tsx';
import { type Column, PAGE_ROWS, Table, UrlPager } from '../parts/table.tsx';
import { countIn, linkWith, place } from '../place.ts';
import { counted, percent, whole } from '../wording.ts';

type Match = GrepResult['matches'][number];

const MOST_LISTED = 1000;
/** A match is shown in this many steps, which begin a little before it. */
const WINDOW = { steps: 50, lead: 10 };

const EXAMPLES = [
  { question: 'Submitted an unchecked edit', pattern: 'edit !verify* submit' },
  { question: 'Five edits in a row', pattern: 'edit{5,}' },
  { question: 'Edited before looking', pattern: '^ !explore* edit' },
  { question: 'Changed something and never tested', pattern: 'change and no run_test' },
  { question: 'Changed a test after it failed', pattern: 'run_test[failed] any{,3} edit[file=test_*]' },
  { question: 'Ended on a failing test', pattern: 'run_test[failed] !run_test* $' },
];

const patternLink = (pattern: string): string => linkWith({ pattern, offset: undefined, depth: undefined });

function MatchedSteps({ match: { strip, span } }: { match: Match }): VNode {
  const from = span ? Math.max(0, Math.min(span[0] - WINDOW.lead, strip.length - WINDOW.steps)) : 0;
  return (
    <Strip letters={strip.slice(from, from + WINDOW.steps)} span={span && [span[0] - from, span[1] - from]} />
  );
}

const MATCH_COLUMNS: readonly Column<Match>[] = [
  { name: 'Run', kind: 'wide', cell: (match) => <RunName run={match} step={match.span?.[0]} /> },
  { name: 'Match', minor: true, cell: (match) => <MatchedSteps match={match} /> },
  {
    name: 'Steps',
    kind: 'number',
    cell: ({ span, step_count }) => `${span ? `${span[0]}–${span[1]}` : 'All'} of ${whole(step_count)}`,
  },
  { name: 'Outcome', cell: ({ outcome }) => <Outcome outcome={outcome} /> },
];

const AGENT_COLUMNS: readonly Column<GrepResult['agents'][number]>[] = [
  { name: 'Agent', kind: 'wide', cell: ({ agent }) => <span class="cut">{agent}</span> },
  { name: 'Matches', kind: 'number', cell: (row) => `${whole(row.matched)} of ${whole(row.searched)}` },
  { name: 'Share', minor: true, cell: (row) => <Meter share={row.matched / row.searched} /> },
  { name: 'Pass rate if matched', kind: 'number', cell: (row) => percent(row.pass_rate_matched) },
  { name: 'If not', kind: 'number', cell: (row) => percent(row.pass_rate_others) },
];

function Results({ result, perAgent }: { result: GrepResult; perAgent: number | undefined }): VNode {
  const { searched, matched, agents, matches } = result;
  const offset = countIn('offset') ?? 0;
  const about = (
    <>
      {matches.length < matched && `The earliest ${whole(matches.length)} are listed. `}
      <SampleNote perAgent={perAgent} />
    </>
  );
  return (
    <>
      <Panel title={`${whole(matched)} of ${counted(searched, 'run')} match`} about={about}>
        {matched === 0 ? (
          <Empty title="No run matches">
            Try a looser pattern: <code>...</code> allows any gap between two steps.
          </Empty>
        ) : (
          <>
            <Table
              rows={matches.toReversed().slice(offset, offset + PAGE_ROWS)}
              columns={MATCH_COLUMNS}
              keyOf={({ run_id }) => run_id}
            />
            <Footnote>
              <StripLegend />
              <UrlPager total={matches.length} />
            </Footnote>
          </>
        )}
      </Panel>
      {matched > 0 && (
        <Panel title="By agent" about="A pass rate takes ten runs with an outcome.">
          <Table rows={agents} columns={AGENT_COLUMNS} keyOf={({ agent }) => agent} />
        </Panel>
      )}
    </>
  );
}

function Examples(): VNode {
  return (
    <Panel title="Examples">
      <nav class="options examples" aria-label="Examples">
        {EXAMPLES.map(({ question, pattern }) => (
          <a key={pattern} href={patternLink(pattern)}>
            {question}
            <code>{pattern}</code>
          </a>
        ))}
      </nav>
      <Footnote>
        <span>
          A step is <code>any</code>, a stage (explore, change, verify, finish) or an action:{' '}
          {ATOMS.join(', ')}.
        </span>
      </Footnote>
    </Panel>
  );
}

function submit(event: SubmitEvent): void {
  event.preventDefault();
  location.assign(patternLink(String(new FormData(event.target as HTMLFormElement).get('pattern')).trim()));
}

export function SearchView(): VNode {
  const { pattern } = place.value.parameters;
  const [typed, setTyped] = useDraft(pattern ?? '');
  // Only conditions, which stand in brackets, make the report read more than each step's atom.
  const budget = pattern?.includes('[') ? STEP_BUDGETS.facts : STEP_BUDGETS.atoms;
  const report = useReport<GrepResult>('grep', pattern ? { pattern, limit: MOST_LISTED } : null, budget);
  return (
    <Page
      title="Search"
      about="Find runs by what they did. A pattern is a regular expression whose letters are steps."
      controls={<Filters />}
    >
      <form class="search" onSubmit={submit}>
        <input
          type="text"
          name="pattern"
          aria-label="Pattern"
          placeholder="edit{5,} and no run_test"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          spellcheck={false}
          autocomplete="off"
        />
        <button type="submit" class="primary">
          Search
        </button>
      </form>
      {pattern && (
        <Loaded from={report}>{(result) => <Results result={result} perAgent={report.perAgent} />}</Loaded>
      )}
      <Examples />
    </Page>
  );
}
