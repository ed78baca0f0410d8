import { expect, test } from 'vitest';
import { sendRuns } from '../../src/cli/send-runs.ts';
import { readRecords } from '../../src/ingest/load.ts';
import { soon } from '../notify/webhook-rig.ts';
import { startService } from '../support/service.ts';
import { corpusFiles } from '../support/shared.ts';

async function recordsOf(group, name) {
  const records = [];
  for await (const record of readRecords(corpusFiles(group).filter((path) => path.includes(name))))
    records.push({ ...record, agent: 'devstral' });
  return records;
}

test('in repository order, a reworded prompt passes and a broken one is noticed within 20 runs', async () => {
  const service = await startService();
  let sent = 0;
  async function alertsAfter(records) {
    sent += (await sendRuns(records, service.url, 'protobuf')).runs;
    await soon(async () => (await service.get('/api/drift')).agents[0]?.runs).toBe(sent);
    return (await service.get('/api/alerts?rule=drift')).alerts;
  }
  expect(await alertsAfter(await recordsOf('swe', 'devstral'))).toEqual([]);
  expect(await alertsAfter(await recordsOf('regression', 'reworded'))).toEqual([]);
  const broken = await recordsOf('regression', 'brokenprompt');
  const [alert] = await alertsAfter(broken.slice(0, 20));
  expect(alert.message).toContain('version_control');
  expect(await alertsAfter(broken.slice(20))).toEqual([alert]);
});
