import { expect, test } from 'vitest';
import { sendRuns } from '../../src/cli/send-runs.ts';
import { sum } from '../../src/stats/mean.ts';
import { eventually } from '../stream/ledger.ts';
import { contestRuns, importRuns, runsOf } from '../support/fleet.ts';
import { createCluster } from './cluster.ts';

test('one worker relearns and all take up its model; drift raises one alert among them', async () => {
  const cluster = await createCluster();
  const [gateway, ...workers] = await Promise.all(
    ['gateway', 'worker', 'worker'].map((role) => cluster.join(role)),
  );
  const total = async (name, labels) =>
    sum(await Promise.all(workers.map((worker) => worker.metric(name, labels))));
  const examined = (runs) =>
    eventually(async () =>
      expect(sum((await gateway.get('/api/drift')).agents.map((agent) => agent.runs))).toBe(runs),
    );
  await importRuns(gateway, contestRuns(20, 2));
  await examined(80);

  await gateway.post('/api/model/relearn');
  await eventually(async () => expect((await gateway.get('/api/model')).relearning.running).toBe(false));
  const { id, starter } = await gateway.get('/api/model');
  expect(starter).toBe(false);
  await eventually(async () => expect(await total('trapline_model_info', id)).toBe(2));
  expect(await total('trapline_relearnings_total', '')).toBe(1);

  await sendRuns(runsOf('dear', 'lost', 20), gateway.url, 'protobuf');
  await examined(100);
  expect((await gateway.get('/api/alerts?rule=drift')).alerts).toMatchObject([{ agent: 'dear' }]);
});
