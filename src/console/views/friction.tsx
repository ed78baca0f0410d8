import { ChevronRight } from 'lucide-preact';
import type { VNode } from 'preact';
import type { FrictionItem } from '../../analysis/friction/items.ts';
import type { FrictionResult } from '../../analysis/friction/report.ts';
import { useReport } from '../api/report.ts';
import { STEP_BUDGETS } from '../api/sample.ts';
import { Meter } from '../parts/badges.tsx';
import { Choice, type Choices, Filters } from '../parts/filters.tsx';
import { Empty, Footnote, Page, Panel } from '../parts/layout.tsx';
import { StepLink } from '../parts/links.tsx';
import { Loaded, SampleNote } from '../parts/notices.tsx';
import { linkWith, place } from '../place.ts';
import { counted, dollars, spoken, whole } from '../wording.ts';

const RANKINGS: Choices = [
  ['', 'By runs affected'],
  ['steps', 'By steps lost'],
  ['cost', 'By cost'],
];
const MOST_NAMED = 5;

/** The report's name for the repository of runs that declare none. */
const repositoryWords = (repository: string): string =>
  repository === '(none)' ? 'No repository given' : repository;

function Item({ item }: { item: FrictionItem }): VNode {
  const { todo, kind, runs, share, steps_lost, cost_usd, repositories, examples } = item;
  const places = repositories
    .slice(0, MOST_NAMED)
    .map((own) => `${repositoryWords(own.repository)} (${own.runs})`);
  return (
    <details class="snag">
      <summary>
        <ChevronRight />
        <span>
          <span class="todo">{todo}</span>
          <span class="muted small">
            {spoken(kind)} · {counted(runs, 'run')} · {counted(steps_lost, 'step')} lost
            {cost_usd !== null && ` · ${dollars(cost_usd)}`}
          </span>
        </span>
        <Meter share={share} />
      </summary>
      <div>
        <p class="muted">Most often in: {places.join(', ')}</p>
        {examples.map(({ run_id, index, command, line }) => (
          <div key={run_id}>
            <StepLink run_id={run_id} step={index} />
            {(command ?? line) && <pre>{[command, line].filter(Boolean).join('\n')}</pre>}
          </div>
        ))}
      </div>
    </details>
  );
}

function Repositories({ result, chosen }: { result: FrictionResult; chosen: string | undefined }): VNode {
  const entry = (repository: string | undefined, steps_lost: number): VNode => (
    <a
      key={repository}
      href={linkWith({ repository })}
      aria-current={repository === chosen ? 'true' : undefined}
    >
      <span class="cut">{repository === undefined ? 'All repositories' : repositoryWords(repository)}</span>
      <span class="muted">{whole(steps_lost)}</span>
    </a>
  );
  return (
    <Panel title="Repositories" controls={<span class="muted small">Steps lost</span>}>
      <nav class="options" aria-label="Repositories">
        {entry(undefined, result.steps_lost)}
        {result.repositories.map(({ repository, steps_lost }) => entry(repository, steps_lost))}
      </nav>
    </Panel>
  );
}

function Findings({ result, perAgent }: { result: FrictionResult; perAgent: number | undefined }): VNode {
  const chosen = result.repositories.find(
    ({ repository }) => repository === place.value.parameters.repository,
  );
  const { runs, recurring, steps_lost, items } = chosen ?? result;
  if (runs === 0)
    return <Empty title="No runs to look at">None has arrived yet, or none fits these filters.</Empty>;
  if (recurring === 0) {
    return (
      <Empty title="No failure keeps coming back">
        A failure is listed once it has hit {result.min_runs} runs. {counted(runs, 'run')} looked at.{' '}
        <SampleNote perAgent={perAgent} />
      </Empty>
    );
  }
  return (
    <div class="with-side">
      <Repositories result={result} chosen={chosen?.repository} />
      <Panel
        title={chosen ? `To fix: ${repositoryWords(chosen.repository)}` : 'To fix'}
        about={
          <>
            {`${counted(recurring, 'recurring failure')} cost ${counted(steps_lost, 'step')} in ${counted(runs, 'run')}.`}{' '}
            <SampleNote perAgent={perAgent} />
          </>
        }
        controls={<Choice name="rank" label="Ranking" choices={RANKINGS} />}
      >
        {items.map((item) => (
          <Item key={item.todo} item={item} />
        ))}
        <Footnote>
          <span>
            Bars show the share of runs affected.
            {items.length < recurring && ` These are the worst ${items.length}.`}
          </span>
        </Footnote>
      </Panel>
    </div>
  );
}

export function FrictionView(): VNode {
  const report = useReport<FrictionResult>(
    'friction',
    { rank: place.value.parameters.rank },
    STEP_BUDGETS.facts,
  );
  return (
    <Page
      title="Friction"
      about="The failures that keep costing runs, and what would end them."
      controls={<Filters />}
    >
      <Loaded from={report}>{(result) => <Findings result={result} perAgent={report.perAgent} />}</Loaded>
    </Page>
  );
}
