// Throughput, cost per step, delay from span to webhook, and idle CPU of a cluster on this machine.
// Usage: npm run bench:cluster [steps]. It needs `npm run servers` once, and the corpus.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { realRuns, requestsOf, stepsIn } from '../cluster/real-load.ts';
import { startKafka } from '../servers/kafka.ts';
import { startPostgres } from '../servers/postgres.ts';
import { describeDelays, fullModel, machine, measure, serve, startReceiver, tidily } from './rig.ts';
import { exporterQueues, flood, freshRuns, pace, untilDelivered } from './traffic.ts';

const STEPS = Number(process.argv[2] ?? 100_000);
const WARM_UP_STEPS = 30_000;
const TARGET_RATE = 4000;
const PACED_SECONDS = 20;
const IDLE_MS = 60_000;

const figures = (pairs, divisor, digits = 0) =>
  pairs.map(([name, value]) => `${name} ${(value / divisor).toFixed(digits)}`).join(', ');

async function startParts(teardown, webhook) {
  const model = fullModel(teardown);
  const kafka = await startKafka({ optimise: true });
  teardown.add(kafka.stop);
  const postgres = await startPostgres();
  teardown.add(postgres.stop);
  const flags = ['--kafka', kafka.brokers[0], '--database', postgres.url, '--model', model];
  const join = (role) =>
    serve(teardown, { config: { webhooks: [webhook] }, flags: [...flags, '--role', role] });
  // A gateway that is sent nothing shows what each gateway pays for the others' steps.
  const bystander = await join('gateway');
  return { gateway: await join('gateway'), bystander, worker: await join('worker'), postgres, kafka };
}

async function bytesStored({ postgres, kafka }) {
  const client = new pg.Client(postgres.url);
  await client.connect();
  const { rows } = await client.query('select pg_database_size(current_database()) as size');
  await client.end();
  const inTopic = (name) =>
    Number(execFileSync('sh', ['-c', `cat data/trapline.${name}-*/*.log | wc -c`], { cwd: kafka.folder }));
  return { postgres: Number(rows[0].size), events: inTopic('events'), notices: inTopic('notices') };
}

await tidily(async (teardown) => {
  const corpus = await realRuns(STEPS);
  const { webhook, arrivals } = await startReceiver(teardown);
  const parts = await startParts(teardown, webhook);
  const { gateway, worker } = parts;
  let sent = 0;

  /** Measures `send` until all its steps are stored. */
  async function load(runs, send) {
    const steps = stepsIn(runs);
    sent += steps;
    const { seconds, cpu } = await measure(parts, async () => {
      await send();
      while ((await worker.metric('trapline_steps_total')) < sent) await sleep(250);
    });
    await untilDelivered(worker);
    return { rate: Math.round(steps / seconds), costs: `  CPU a step, in µs: ${figures(cpu, steps)}` };
  }

  /** A request holds `burst` steps of one run after another. */
  function fullLoad(steps, burst) {
    const runs = freshRuns(corpus, steps);
    const queues = exporterQueues(runs, { live: 250, burst, size: 100 });
    return load(runs, () => flood(gateway.url, queues));
  }

  async function pacedLoad(rate) {
    const runs = freshRuns(corpus, rate * PACED_SECONDS);
    const requests = requestsOf(runs, { live: 1000, burst: 1, size: 20 });
    let delaysOf = (_arrivals) => [];
    const { costs } = await load(runs, async () => {
      delaysOf = await pace(gateway.url, requests, rate);
    });
    console.log(
      `At ${rate} steps a second, span to webhook: ${describeDelays(delaysOf(arrivals))}\n${costs}`,
    );
  }

  console.log(machine());
  await fullLoad(WARM_UP_STEPS, 1);
  const single = await fullLoad(STEPS, 1);
  console.log(`Full load, one step of a run at a time: ${single.rate} steps a second\n${single.costs}`);
  console.log(`  Bytes a step: ${figures(Object.entries(await bytesStored(parts)), sent)}`);
  const batched = await fullLoad(STEPS, 10);
  console.log(`Full load, ten steps of a run at a time: ${batched.rate} steps a second\n${batched.costs}`);
  await pacedLoad(TARGET_RATE / 2);
  await pacedLoad(Math.round(single.rate / 2));

  // Collecting the load's garbage is no cost of idling.
  await sleep(IDLE_MS);
  const { seconds, cpu } = await measure(parts, () => sleep(IDLE_MS));
  console.log(`Idle, in % of a core: ${figures(cpu, seconds * 10_000, 1)}`);
});
