import { dot, line, type PlotOptions } from '@observablehq/plot';
import type { VNode } from 'preact';
import type { RiskBand } from '../../../analysis/evaluate/calibration.ts';
import type { Evaluation } from '../../../analysis/evaluate/evaluate.ts';
import { useReport } from '../../api/report.ts';
import { STEP_BUDGETS } from '../../api/sample.ts';
import { Chart } from '../../parts/chart.tsx';
import { Empty, Footnote, Panel } from '../../parts/layout.tsx';
import { Loaded, SampleNote } from '../../parts/notices.tsx';
import { type Column, Table } from '../../parts/table.tsx';
import { adjust, place } from '../../place.ts';
import { counted, decimal, percent, withInterval } from '../../wording.ts';

/** One figure beside its simple baseline. */
interface Score {
  readonly measure: string;
  readonly model: string;
  readonly baseline: string;
}

const PARTS = ['fingerprint', 'forecast', 'risk'];
const FOLDS = 3;

const when = (step: number | 'end'): string =>
  step === 'end' ? 'at the end' : `after ${counted(step, 'step')}`;

function scoresOf({ forecast = [], fingerprint = [], new_tasks }: Evaluation): Score[] {
  return [
    ...forecast.map(({ measure, accuracy, bigram }) => ({
      measure: `Predicts the ${measure.replace('atom', 'action')}`,
      model: withInterval(percent, accuracy.value, accuracy.interval),
      baseline: bigram === null ? '' : `${percent(bigram)} by the last action`,
    })),
    ...fingerprint.map(({ step, accuracy, nearest_mix }) => ({
      measure: `Names the agent ${when(step)}`,
      model: withInterval(percent, accuracy.value, accuracy.interval),
      baseline: `${percent(nearest_mix)} by the mix of actions`,
    })),
    ...(new_tasks?.risk?.steps ?? []).map(({ step, auroc, by_length }) => ({
      measure: `AUROC of risk ${when(step)}`,
      model: withInterval(decimal, auroc.value, auroc.interval),
      baseline: `${decimal(by_length)} by length`,
    })),
  ];
}

const COLUMNS: readonly Column<Score>[] = [
  { name: 'On new tasks', kind: 'prose', cell: ({ measure }) => measure },
  { name: 'Model (95% interval)', kind: 'number', cell: ({ model }) => model },
  { name: 'Simple baseline', cell: ({ baseline }) => <span class="muted">{baseline}</span> },
];

function calibration(bands: readonly RiskBand[]): PlotOptions {
  const scale = { domain: [0, 1], ticks: 4, tickFormat: percent, tickSize: 0, grid: true };
  return {
    height: 320,
    marginTop: 28,
    marginBottom: 40,
    x: { ...scale, label: 'Risk given' },
    y: { ...scale, label: 'Really failed' },
    r: { range: [2, 10] },
    marks: [
      line(
        [
          [0, 0],
          [1, 1],
        ],
        { stroke: 'var(--line-strong)', strokeDasharray: '4 4' },
      ),
      dot(bands, {
        x: 'mean_risk',
        y: 'failed',
        r: 'verdicts',
        fill: 'var(--accent)',
        title: ({ verdicts }: RiskBand) => counted(verdicts, 'step'),
      }),
    ],
  };
}

function Findings({ result, perAgent }: { result: Evaluation; perAgent: number | undefined }): VNode {
  const scores = scoresOf(result);
  const bands = result.new_tasks?.risk?.bands;
  if (scores.length === 0) return <Empty title="Too few runs to backtest">{result.notes.join(' ')}</Empty>;
  return (
    <>
      <div class="backtest">
        <Table rows={scores} columns={COLUMNS} keyOf={({ measure }) => measure} />
        {bands && (
          <div>
            <h3 class="chart-title">Calibration: a true risk lies on the dashed line</h3>
            <Chart label="Calibration of the risk" of={[bands]} options={() => calibration(bands)} />
          </div>
        )}
      </div>
      <Footnote>
        <span>
          {counted(result.runs, 'run')} in {result.folds} folds. An AUROC of 0.50 is chance.{' '}
          {result.notes.join(' ')}
        </span>
        <SampleNote perAgent={perAgent} />
      </Footnote>
    </>
  );
}

/** It learns several models, which takes seconds, so it waits to be asked for. */
export function BacktestPanel(): VNode {
  const asked = place.value.parameters.backtest !== undefined;
  const report = useReport<Evaluation>(
    'evaluate',
    asked ? { part: PARTS, folds: FOLDS } : null,
    2 * STEP_BUDGETS.facts,
  );
  const start = (
    <button type="button" class="primary" onClick={() => adjust({ backtest: true })}>
      Run a backtest
    </button>
  );
  return (
    <Panel
      title="Backtest on your runs"
      about="Learns from some of the stored tasks, and is judged on the others. It takes several seconds, and changes nothing."
      controls={!asked && start}
    >
      {asked && (
        <Loaded from={report}>{(result) => <Findings result={result} perAgent={report.perAgent} />}</Loaded>
      )}
    </Panel>
  );
}
