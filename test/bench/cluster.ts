// Throughput, cost per step, delay from span to webhook, and idle CPU of a cluster on this machine.
// Usage: npm run bench:cluster [steps]. It needs `npm run servers` once, and the corpus.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { starting } from '../../src/service/teardown.ts';
import { sum } from '../../src/stats/mean.ts';
import { quantile } from '../../src/stats/quantile.ts';
import { exportTo, realRuns, requestsOf, stepsIn } from '../cluster/real-load.ts';
import { startKafka } from '../servers/kafka.ts';
import { startPostgres } from '../servers/postgres.ts';

const STEPS = Number(process.argv[2] ?? 100_000);
const WARM_UP_STEPS = 30_000;
const TARGET_RATE = 4000;
const PACED_SECONDS = 20;
const IDLE_SECONDS = 30;
const EXPORTERS = 4;
const TICK_US = 10_000;
const SHAPES = {
  'one step of a run at a time': { live: 250, burst: 1, size: 100 },
  'ten steps of a run at a time': { live: 250, burst: 10, size: 100 },
};

/** Microseconds of CPU that a process has used, with its children. */
function cpuOf(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return TICK_US * sum(fields.slice(11, 15).map(Number)) + sum(children.map(cpuOf));
}

async function startReceiver(teardown) {
  const arrivals = [];
  const server = createServer(async (request, response) => {
    arrivals.push({ ...(await json(request)).data, time: performance.now() });
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  teardown.add(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, arrivals };
}

async function startCluster(teardown) {
  const kafka = await startKafka({ optimise: true });
  teardown.add(kafka.stop);
  const postgres = await startPostgres();
  teardown.add(postgres.stop);
  const receiver = await startReceiver(teardown);
  const config = join(kafka.folder, 'trapline.yaml');
  const webhook = { url: receiver.url, min_severity: 'info', rate_cap: { alerts: 1e9 } };
  writeFileSync(config, JSON.stringify({ webhooks: [webhook] }));
  const flags = ['--kafka', kafka.brokers[0], '--database', postgres.url, '--config', config];
  async function serve(role) {
    const args = ['dist/src/cli/main.js', 'serve', '--json', '--port=0', `--role=${role}`, ...flags];
    const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    teardown.add(() => child.kill('SIGKILL'));
    const [line] = await once(createInterface(child.stdout), 'line');
    return { pid: child.pid, url: JSON.parse(line).url };
  }
  const [gateway, worker] = [await serve('gateway'), await serve('worker')];
  return { parts: { gateway, worker, postgres, kafka }, arrivals: receiver.arrivals };
}

async function metric({ url }, name) {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n');
  const series = lines.filter((line) => line.split(/[{ ]/)[0] === name);
  return sum(series.map((line) => Number(line.split(' ').at(-1))));
}

async function bytesStored({ postgres, kafka }) {
  const client = new pg.Client(postgres.url);
  await client.connect();
  const { rows } = await client.query('select pg_database_size(current_database()) as size');
  await client.end();
  const logs = execFileSync('sh', ['-c', 'cat data/trapline.events-*/*.log | wc -c'], { cwd: kafka.folder });
  return { postgres: Number(rows[0].size), kafka: Number(logs) };
}

/** Each part's CPU in microseconds, and the seconds that `work` took. */
async function measure(parts, work) {
  const before = Object.values(parts).map(({ pid }) => cpuOf(pid));
  const start = performance.now();
  await work();
  const seconds = (performance.now() - start) / 1000;
  const cpu = Object.entries(parts).map(([name, { pid }], at) => [name, cpuOf(pid) - before[at]]);
  return { seconds, cpu };
}

const figures = (pairs, divisor, digits = 0) =>
  pairs.map(([name, value]) => `${name} ${(value / divisor).toFixed(digits)}`).join(', ');

await starting(async (teardown) => {
  const corpus = await realRuns(Math.max(STEPS, WARM_UP_STEPS, TARGET_RATE * PACED_SECONDS));
  const { parts, arrivals } = await startCluster(teardown);
  let [sent, rounds] = [0, 0];

  /** Runs that the cluster has not seen. */
  function fresh(steps) {
    const runs = [];
    rounds++;
    for (let at = 0, taken = 0; taken < steps; taken += corpus[at++ % corpus.length].steps.length) {
      runs.push({ ...corpus[at % corpus.length], run_id: `${rounds}-${at}` });
    }
    sent += stepsIn(runs);
    return runs;
  }

  async function allStored() {
    while ((await metric(parts.worker, 'trapline_steps_total')) < sent) await sleep(250);
  }

  async function flood(steps, shape) {
    const runs = fresh(steps);
    const queues = Array.from({ length: EXPORTERS }, (_, own) =>
      requestsOf(
        runs.filter((_run, at) => at % EXPORTERS === own),
        shape,
      ),
    );
    const exporter = async (queue) => {
      for (const request of queue) await exportTo(parts.gateway.url, request);
    };
    const measured = await measure(parts, () => Promise.all(queues.map(exporter)).then(allStored));
    return { ...measured, steps: stepsIn(runs) };
  }

  /** Requests leave on a schedule, and delay counts from when each was due. */
  async function paced(rate) {
    const runs = fresh(rate * PACED_SECONDS);
    const requests = requestsOf(runs, { live: 1000, burst: 1, size: 20 });
    const due = new Map();
    const exports = [];
    const measured = await measure(parts, async () => {
      let time = performance.now();
      for (const request of requests) {
        if (time > performance.now()) await sleep(time - performance.now());
        for (const step of request.steps) due.set(step.join(), time);
        exports.push(exportTo(parts.gateway.url, request));
        time += (1000 * request.steps.length) / rate;
      }
      await Promise.all(exports).then(allStored);
    });
    await settled();
    const delays = arrivals.flatMap(({ run_id, index, time }) => time - due.get(`${run_id},${index}`) || []);
    return { ...measured, delays, steps: stepsIn(runs) };
  }

  async function settled() {
    while ((await metric(parts.worker, 'trapline_outbox_pending')) > 0) await sleep(250);
  }

  console.log(`${cpus().length} cores, ${cpus()[0].model}, Node.js ${process.version}, load ${loadavg()[0]}`);
  await flood(WARM_UP_STEPS, Object.values(SHAPES)[0]);
  const rates = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    await settled();
    const { seconds, cpu, steps } = await flood(STEPS, shape);
    rates.push(Math.round(steps / seconds));
    console.log(`Full load, ${name}: ${rates.at(-1)} steps a second`);
    console.log(`  CPU a step, in µs: ${figures(cpu, steps)}`);
  }
  console.log(`Bytes a step: ${figures(Object.entries(await bytesStored(parts)), sent)}`);

  for (const rate of [TARGET_RATE / 2, Math.round(rates[0] / 2)]) {
    await settled();
    const { cpu, delays, steps } = await paced(rate);
    const [median, p99] = [0.5, 0.99].map((share) => Math.round(quantile(delays, share)));
    console.log(`At ${rate} steps a second, span to webhook: median ${median} ms, p99 ${p99} ms`);
    console.log(`  ${delays.length} webhooks. CPU a step, in µs: ${figures(cpu, steps)}`);
  }

  // The collection of the load's garbage is no cost of idling.
  await sleep(IDLE_SECONDS * 1000);
  const { seconds, cpu } = await measure(parts, () => sleep(IDLE_SECONDS * 1000));
  console.log(`Idle, in % of a core: ${figures(cpu, seconds * 10_000, 1)}`);
  await teardown.run();
});
