import { expect, test } from 'vitest';
import { report } from '../../../src/analysis/landscape/report.ts';
import { CAREFUL, HASTY, resultOf, rivals, runOf, times } from './runs.ts';

test('several tasks are listed, without those whose outcomes agree', () => {
  const easy = times(2, () => runOf(CAREFUL, { task_id: 'easy', outcome: 1 }));
  const result = resultOf(report, [...rivals(2), ...easy]);
  expect(result.landscape).toBeNull();
  expect(result.tasks).toEqual(
    ['t0', 't1'].map((task_id) => ({ task_id, runs: 6, labelled: 6, passed: 3, agents: 2, steps: 33 })),
  );
  expect(() => report.svg(result)).toThrow('--task');
  expect(resultOf(report, rivals(1), { list: true }).landscape).toBeNull();
  expect(resultOf(report, rivals(2), { pool: true }).landscape.paths).toHaveLength(12);
});

test('one task is mapped: its traps have telling keys, and each run has a path', () => {
  const { blocks, paths, moves } = resultOf(report, rivals(1)).landscape;
  const trap = blocks.find(({ region }) => region === 'trap');
  expect(trap).toMatchObject({ label: 'edit b.py', pass_rate: 0, field: -1 });
  expect(trap.keys[0]).toBe('FILE_PATH:b.py');
  expect(paths.map(({ blocks: steps, events }) => [steps.length, events.trap]).slice(0, 2)).toEqual([
    [5, false],
    [6, true],
  ]);
  expect(moves[0].runs).toBe(3);
});

test('a step that joins two blocks is a gate', () => {
  const runs = ['edit:a', 'edit:a', 'edit:b', 'lint:b', 'lint:b'].map((word) =>
    runOf(word, { task_id: 't' }),
  );
  const { gates, links, blocks } = resultOf(report, runs).landscape;
  expect(gates).toMatchObject([
    { run_id: runs[2].run_id, index: 0, keys: expect.arrayContaining(['ACTION:edit', 'FILE_PATH:b']) },
  ]);
  expect(links).toEqual([{ from: gates[0].blocks[0], to: gates[0].blocks[1] }]);
  expect(blocks.every(({ region, field }) => region === null && field === null)).toBe(true);
});

test('a run without an outcome is placed on the landscape and does not change it', () => {
  const runs = rivals(1);
  const { blocks, paths } = resultOf(report, [runOf(HASTY, { task_id: 't0' }), ...runs]).landscape;
  expect(blocks).toEqual(resultOf(report, runs).landscape.blocks);
  expect(paths.at(-1)).toMatchObject({ placed: true, outcome: null });
});

test('blocks lie inside the drawing, and never overlap', () => {
  const runs = times(37, (i) => runOf(`edit:${i} `.repeat(21 + i), { task_id: 't', outcome: i % 2 }));
  const { blocks, width, height } = resultOf(report, runs).landscape;
  expect(blocks).toHaveLength(111);
  for (const { id, x, y, r } of blocks) {
    expect([x > r, y > r, x + r < width, y + r < height]).toEqual([true, true, true, true]);
    expect(
      blocks.filter((other) => other.id !== id && Math.hypot(other.x - x, other.y - y) < r + other.r),
    ).toEqual([]);
  }
});

test("agents' text stays text in the drawing", () => {
  const hostile = '"><script>&\u0000\ud800';
  const runs = times(4, (i) =>
    runOf(`edit:${hostile} `.repeat(9), { task_id: hostile, agent: hostile, run_id: hostile + i }),
  );
  const drawing = report.svg(resultOf(report, runs));
  expect(drawing).toContain('&#34;&#62;&#60;script&#62;&#38;\ufffd\ufffd');
  expect(drawing).not.toContain('<script');
  expect(drawing.isWellFormed()).toBe(true);
});
