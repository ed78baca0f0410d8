// Steps a second through OTLP, scored and stored, beside a server that only decodes and appends.
// Usage: npm run bench [steps] [rounds]. It needs the corpus.
import { join } from 'node:path';
import { median } from '../../src/stats/quantile.ts';
import { realRuns, stepsIn } from '../cluster/real-load.ts';
import {
  fullModel,
  machine,
  measure,
  scratchFolder,
  serve,
  startProgram,
  startReceiver,
  tidily,
} from './rig.ts';
import { exporterQueues, flood, freshRuns } from './traffic.ts';

const STEPS = Number(process.argv[2] ?? 90_000);
const ROUNDS = Number(process.argv[3] ?? 3);
const WARM_UP_STEPS = 20_000;
const SHAPES = {
  'runs one after another': { live: 1, burst: 256, size: 256 },
  '1,000 runs at once, 8 spans of each a request': { live: 250, burst: 8, size: 256 },
  '1,000 runs at once, 1 span of each a request': { live: 250, burst: 1, size: 256 },
};

await tidily(async (teardown) => {
  const corpus = await realRuns(STEPS + WARM_UP_STEPS);
  const model = fullModel(teardown);
  const { webhook } = await startReceiver(teardown);
  const warmUp = freshRuns(corpus, WARM_UP_STEPS);
  const runs = freshRuns(corpus, STEPS, warmUp.length);
  const steps = stepsIn(runs);
  console.log(machine());

  for (const [name, shape] of Object.entries(SHAPES)) {
    const [warming, queues] = [warmUp, runs].map((part) => exporterQueues(part, shape));
    const time = async (server) => {
      await flood(server.url, warming);
      const { seconds, cpu } = await measure({ server }, () => flood(server.url, queues));
      return { rate: steps / seconds, cpu: cpu[0][1] / steps };
    };
    const bare = async (own) =>
      time(
        await startProgram(own, [
          '--import=tsx',
          'test/bench/bare-server.ts',
          join(scratchFolder(own), 'spans'),
        ]),
      );
    const trapline = async (own) => {
      const service = await serve(own, { flags: ['--model', model], config: { webhooks: [webhook] } });
      const timed = await time(service);
      const stored = await service.metric('trapline_steps_total');
      if (stored !== steps + stepsIn(warmUp)) throw new Error(`only ${stored} steps were stored`);
      return timed;
    };

    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push([await tidily(trapline), await tidily(bare)]);
    const middle = (figure) => Math.round(median(rounds.map(figure)));
    console.log(
      `${name}: ${middle(([ours]) => ours.rate)} steps a second, ${middle(([ours]) => ours.cpu)} µs of CPU each`,
    );
    console.log(
      `  ${middle(([ours, other]) => (100 * ours.rate) / other.rate)}% of the bare server's ${middle(([, other]) => other.rate)}`,
    );
  }
});
