// What posted steps feel while the service relearns from corpus/swe, and when it switches models.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI } from '../support/client.ts';
import { shared } from '../support/shared.ts';
import { read } from '../support/steps.ts';
import { describeDelays, machine, measure, scratchFolder, serve, tidily } from './rig.ts';

const STEPS_AT_REST = 1500;
const STEPS_BETWEEN_LOOKS = 50;

await tidily(async (teardown) => {
  const data = scratchFolder(teardown);
  execFileSync(process.execPath, [CLI, 'import', shared('corpus', 'swe'), '--data', data], {
    stdio: 'ignore',
  });
  const service = await serve(teardown, { data, config: { learning: { enabled: false } } });
  let posted = 0;

  async function post(count) {
    const delays = [];
    while (delays.length < count) {
      const start = performance.now();
      await service.step(`bench-${Math.floor(posted / 40)}`, read(`part${posted++}.py`));
      delays.push(performance.now() - start);
      await sleep(10);
    }
    return delays;
  }
  const report = (name, delays) =>
    console.log(`${name}: ${describeDelays(delays)}, longest ${Math.max(...delays).toFixed(0)} ms`);

  console.log(machine());
  await post(STEPS_AT_REST / 3);
  report('At rest', await post(STEPS_AT_REST));

  const stretches = [];
  await service.post('/api/model/relearn');
  const { seconds, cpu } = await measure({ service }, async () => {
    do stretches.push(await post(STEPS_BETWEEN_LOOKS));
    while ((await service.get('/api/model')).relearning.running);
  });
  report('Relearning', stretches.slice(0, -2).flat());
  report('Switching', [...stretches.slice(-2).flat(), ...(await post(STEPS_BETWEEN_LOOKS))]);
  const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${service.pid}/status`, 'utf8'))[1];
  console.log(
    `${seconds.toFixed(0)} s, ${(cpu[0][1] / 1e6).toFixed(0)} s of CPU, peak ${Math.round(peak / 1024)} MB`,
  );
  console.log((await service.get('/api/model')).relearning.last);
});
