import { expect, onTestFinished, test } from 'vitest';
import { Lookups } from '../../src/service/lookups.ts';
import { openStore } from '../../src/store/store.ts';
import { startService } from '../support/service.ts';
import { bash, importFleet } from './runs.ts';

/** What the console reads besides the usual lists. `locate` gives a new, empty store. */
export function testReading(locate) {
  async function filled() {
    const location = await locate();
    const service = await startService(location);
    await importFleet(service, 3);
    const tasks = { 'always_passes%': [1, 1, 1, 1, 1], Unlabelled: [null, null], once: [0] };
    for (const [task_id, outcomes] of Object.entries(tasks)) {
      for (const [n, outcome] of outcomes.entries())
        await service.post('/api/runs', {
          run_id: `${task_id}${n}`,
          agent: 'busy',
          task_id,
          outcome,
          steps: [bash('ls')],
        });
    }
    return { service, location };
  }

  test('repeated tasks are listed, those with mixed outcomes first', async () => {
    const { service } = await filled();
    const idsOf = async (query) =>
      (await service.get(`/api/tasks?${query}`)).tasks.map(({ task_id }) => task_id);
    expect(await idsOf('')).toEqual(['task-0', 'task-1', 'always_passes%', 'Unlabelled']);
    expect(await idsOf('search=%25')).toEqual(['always_passes%']);
    expect(await idsOf('search=unLAB')).toEqual(['Unlabelled']);
    expect(await idsOf('agent=hasty')).toEqual(['task-0']);
    expect(await service.get('/api/tasks?limit=1')).toEqual({
      tasks: [{ task_id: 'task-0', runs: 4, labelled: 4, passed: 2, agents: 2, steps: 26 }],
      total: 4,
      next_offset: 1,
    });
    expect(await service.get('/api/tasks?offset=9')).toEqual({ tasks: [], total: 4, next_offset: null });
  });

  test("a report can take each agent's latest runs, or whole tasks", async () => {
    const { service } = await filled();
    const read = async (scope) =>
      (await service.get(`/api/reports/grep?pattern=any&${scope}`)).matches
        .map(({ run_id }) => run_id)
        .sort();
    expect(await read('latest_per_agent=1')).toEqual(['careful/2', 'hasty/2', 'once0']);
    expect(await read('latest_per_agent=2&agent=hasty')).toEqual(['hasty/1', 'hasty/2']);
    expect(await read('repeated_tasks=1')).toEqual(['careful/0', 'careful/2', 'hasty/0', 'hasty/2']);
    expect(await read('repeated_tasks=1&task=once')).toEqual([]);
  });

  test('lookups move to their thread after a slow one, and answer the same there', async () => {
    const { service, location } = await filled();
    const db = await openStore(location);
    const lookups = new Lookups(db, location, 0);
    onTestFinished(() => lookups.close().then(() => db.destroy()));
    const findRun = (run_id) => lookups.find('run', { run_id, steps_from: 0 });

    const here = await findRun('hasty/0');
    await expect.poll(() => lookups.moved, { timeout: 60_000 }).toBe(true);
    expect(await findRun('hasty/0')).toEqual(here);
    await expect(findRun('late')).rejects.toMatchObject({ kind: 'not_found' });
    await service.step('late', bash('ls src'));
    expect((await findRun('late')).steps[0].excerpt).toBe('ls src');
  });
}
