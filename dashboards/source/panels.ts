import { PanelBuilder as BarGaugeBuilder } from '@grafana/grafana-foundation-sdk/bargauge';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as TimeseriesBuilder } from '@grafana/grafana-foundation-sdk/timeseries';

export const DATASOURCE = { type: 'prometheus', uid: '$datasource' };

export type Panel = StatBuilder | BarGaugeBuilder | TimeseriesBuilder;

export interface Figure {
  readonly title: string;
  readonly description: string;
  /** PromQL by legend. */
  readonly queries: Readonly<Record<string, string>>;
  /** A Grafana unit. By default a share, shown as a percentage. */
  readonly unit?: string;
  /** Columns, out of 24. */
  readonly width?: number;
  /** Says why there may be nothing to show. */
  readonly empty?: string;
  /** Fixed colours by legend, for series whose meaning has one. */
  readonly colours?: Readonly<Record<string, string>>;
}

const SHARE = 'percentunit';

function draw<P extends Panel>(panel: P, figure: Figure, moment: 'instant' | 'range'): P {
  const { title, description, unit = SHARE, empty = 'No data' } = figure;
  panel.title(title).description(description).datasource(DATASOURCE).unit(unit).noValue(empty);
  for (const [i, [legend, expr]] of Object.entries(figure.queries).entries()) {
    const query = new DataqueryBuilder().refId('ABCDEF'[i]!).datasource(DATASOURCE);
    panel.withTarget(query.expr(expr).legendFormat(legend)[moment]());
  }
  for (const [legend, fixedColor] of Object.entries(figure.colours ?? {})) {
    panel.overrideByName(legend, [{ id: 'color', value: { mode: 'fixed', fixedColor } }]);
  }
  return panel;
}

function fixed(colour: string): dashboard.FieldColorBuilder {
  return new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.Fixed).fixedColor(colour);
}

function latest(): common.ReduceDataOptionsBuilder {
  return new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']);
}

/** One number. */
export function stat(figure: Figure, colour = 'text'): Panel {
  return draw(new StatBuilder(), figure, 'instant')
    .span(figure.width ?? 4)
    .height(4)
    .decimals(figure.unit === 'short' ? 0 : 1)
    .colorScheme(fixed(colour))
    .graphMode(common.BigValueGraphMode.None)
    .reduceOptions(latest());
}

/** One bar for each series, longest first. Grafana labels a lone bar only if it is given a display name. */
export function bars(figure: Figure, colour = 'blue'): Panel {
  const [legend, expr] = Object.entries(figure.queries)[0]!;
  const label = legend.replace(/[{}]/g, '');
  return draw(new BarGaugeBuilder(), { ...figure, queries: { [legend]: `sort_desc(${expr})` } }, 'instant')
    .displayName(`\${__field.labels.${label}}`)
    .span(figure.width ?? 8)
    .height(9)
    .min(0)
    .colorScheme(fixed(colour))
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic)
    .valueMode(common.BarGaugeValueMode.Text)
    .namePlacement(common.BarGaugeNamePlacement.Left)
    .reduceOptions(latest());
}

/** Lines over time. Colours follow names, so an agent has the same one in every panel. */
export function lines(figure: Figure): TimeseriesBuilder {
  const legend = new common.VizLegendOptionsBuilder()
    .showLegend(true)
    .displayMode(common.LegendDisplayMode.List)
    .placement(common.LegendPlacement.Bottom);
  const tooltip = new common.VizTooltipOptionsBuilder()
    .mode(common.TooltipDisplayMode.Multi)
    .sort(common.SortOrder.Descending);
  return draw(new TimeseriesBuilder(), figure, 'range')
    .span(figure.width ?? 8)
    .height(9)
    .axisSoftMin(0)
    .lineWidth(2)
    .showPoints(common.VisibilityMode.Never)
    .colorScheme(new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.PaletteClassicByName))
    .legend(legend)
    .tooltip(tooltip);
}

/** The parts of a whole over time. */
export function stack(figure: Figure): Panel {
  return lines(figure)
    .lineWidth(1)
    .fillOpacity(60)
    .colorScheme(new dashboard.FieldColorBuilder().mode(dashboard.FieldColorModeId.PaletteClassic))
    .stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal).group('A'));
}
