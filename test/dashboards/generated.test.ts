import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DASHBOARDS } from '../../dashboards/source/dashboards.ts';

test('the committed files are what `npm run dashboards` writes', () => {
  const files = readdirSync('dashboards').filter((name) => name.endsWith('.json'));
  const committed = files.map((name) => [name, JSON.parse(readFileSync(`dashboards/${name}`, 'utf8'))]);
  expect(Object.fromEntries(committed)).toEqual(JSON.parse(JSON.stringify(DASHBOARDS)));
});

test.each(Object.entries(DASHBOARDS))('%s fills its grid and declares its variables', (_, dashboard) => {
  const widths = new Map();
  for (const { gridPos } of dashboard.panels) widths.set(gridPos.y, (widths.get(gridPos.y) ?? 0) + gridPos.w);
  expect(new Set(widths.values())).toEqual(new Set([24]));

  const declared = dashboard.templating.list.map(({ name }) => name);
  const used = JSON.stringify(dashboard.panels).match(/(?<=\$)[a-z]+/g);
  expect(new Set(used)).toEqual(new Set(declared));
  expect(declared).toEqual(expect.arrayContaining(['datasource', 'agent', 'repository', 'team']));
});
