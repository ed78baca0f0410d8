import {
  type Dashboard,
  DashboardBuilder,
  DashboardCursorSync,
  DashboardLinkBuilder,
  DashboardLinkType,
  DatasourceVariableBuilder,
  IntervalVariableBuilder,
  QueryVariableBuilder,
  RowBuilder,
  VariableRefresh,
  VariableSort,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { DATASOURCE, type Panel } from './panels.ts';

const TAG = 'trapline';
const WINDOWS = ['15m', '1h', '6h', '1d', '7d'];
const DEFAULT_WINDOW = '1h';

export interface Page {
  readonly uid: string;
  readonly title: string;
  readonly description: string;
  readonly from: string;
  /** Shown after the variables that all dashboards have. */
  readonly variable: IntervalVariableBuilder | QueryVariableBuilder;
  /** Panels by the title of their row. */
  readonly rows: Readonly<Record<string, readonly Panel[]>>;
}

export function labelVariable(label: string, metric = 'trapline_runs_total'): QueryVariableBuilder {
  return new QueryVariableBuilder(label)
    .label(label[0]!.toUpperCase() + label.slice(1))
    .datasource(DATASOURCE)
    .query(`label_values(${metric}, ${label})`)
    .refresh(VariableRefresh.OnTimeRangeChanged)
    .sort(VariableSort.AlphabeticalAsc)
    .multi(true)
    .includeAll(true)
    .allValue('.*')
    .current({ text: 'All', value: '$__all' });
}

export function windowVariable(): IntervalVariableBuilder {
  const option = (value: string) => ({ text: value, value, selected: value === DEFAULT_WINDOW });
  return new IntervalVariableBuilder('window')
    .label('Window')
    .description('Each point on a chart covers this much time before it. Choose one longer than most runs.')
    .values(WINDOWS.join(','))
    .options(WINDOWS.map(option))
    .current(option(DEFAULT_WINDOW));
}

/** What all dashboards share: variables, links to each other and layout. */
export function frame(page: Page): Dashboard {
  const siblings = new DashboardLinkBuilder('Trapline').type(DashboardLinkType.Dashboards).tags([TAG]);
  const builder = new DashboardBuilder(`Trapline / ${page.title}`)
    .uid(page.uid)
    .description(page.description)
    .tags([TAG])
    .time({ from: page.from, to: 'now' })
    .refresh('1m')
    .tooltip(DashboardCursorSync.Crosshair)
    .link(siblings.includeVars(true).keepTime(true))
    .variables([
      new DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'),
      ...['agent', 'repository', 'team'].map((label) => labelVariable(label)),
      page.variable,
    ]);
  let id = 0;
  for (const [title, panels] of Object.entries(page.rows)) {
    builder.withRow(new RowBuilder(title).id(++id));
    for (const panel of panels) builder.withPanel(panel.id(++id));
  }
  const dashboard = builder.build();
  // The SDK would tuck the links away in a menu.
  for (const link of dashboard.links ?? []) delete link.placement;
  return dashboard;
}
