// Wall time of each command and route, on one small file and on the SWE-bench corpus.
// Usage: npm run bench:commands. It needs the corpus.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { median } from '../../src/stats/quantile.ts';
import { realRuns, requestsOf, stepsIn } from '../cluster/real-load.ts';
import { CLI } from '../support/client.ts';
import { shared } from '../support/shared.ts';
import { machine, measure, scratchFolder, serve, tidily } from './rig.ts';
import { freshRuns } from './traffic.ts';

const SMALL = shared('corpus/one-scaffold/mini-swe-agent_gpt-5.jsonl.gz');
const LARGE = shared('corpus/swe');
const READERS = [
  ['grep', 'edit{5,}'],
  ['grep', 'edit[file=*.py] run_test'],
  ['friction'],
  ['score'],
  ['landscape', '--list'],
  ['profile'],
  ['procedures'],
  ['compare'],
  ['replay', '--json'],
  ['export'],
];

async function secondsOf(work, times = 1) {
  const samples = [];
  for (let i = 0; i < times; i++) samples.push((await measure({}, work)).seconds);
  return median(samples);
}

const command = (args, times) =>
  secondsOf(() => execFileSync(process.execPath, [CLI, ...args], { stdio: 'ignore' }), times);
const row = (name, ...seconds) =>
  console.log(name.padEnd(44), ...seconds.map((each) => each.toFixed(3).padStart(8)));

async function timeCommands(data, scratch) {
  row('--help', await command(['--help'], 9));
  console.log('Seconds on a small file, on the large files, and on their store');
  row(
    'import',
    await command(['import', SMALL, '--data', scratch]),
    await command(['import', LARGE, '--data', data]),
  );
  for (const args of READERS) {
    row(
      args.join(' '),
      await command([...args, SMALL]),
      await command([...args, LARGE]),
      await command([...args, '--data', data]),
    );
  }
}

async function timeRoutes(service) {
  const [{ run_id }] = (await service.get('/api/runs?limit=1')).runs;
  const paths = [
    '/api/runs',
    '/api/runs?order=risk&outcome=fail',
    `/api/runs/${encodeURIComponent(run_id)}`,
    '/api/alerts',
    '/api/status',
    '/api/model',
    '/api/drift',
    '/metrics',
    '/openapi.json',
  ];
  for (const path of paths)
    row(`GET ${path.slice(0, 38)}`, await secondsOf(async () => (await service.send('GET', path)).text(), 5));
}

async function timeEncodings(service) {
  const corpus = await realRuns(30_000);
  for (const [encoding, type] of [
    ['protobuf', 'application/x-protobuf'],
    ['json', 'application/json'],
  ]) {
    for (const zipped of [true, false]) {
      const runs = freshRuns(corpus, 30_000);
      const requests = requestsOf(runs, { live: 1, burst: 256, size: 256, encoding });
      const bodies = requests.map(({ body }) => (zipped ? gzipSync(body) : body)).values();
      const headers = { 'content-type': type, 'content-encoding': zipped ? 'gzip' : 'identity' };
      const exporter = async () => {
        for (const body of bodies) {
          const response = await fetch(`${service.url}/v1/traces`, { method: 'POST', headers, body });
          if (!response.ok) throw new Error(await response.text());
        }
      };
      const seconds = await secondsOf(() => Promise.all([exporter(), exporter(), exporter(), exporter()]));
      console.log(
        `OTLP ${encoding}${zipped ? ', gzip' : ''}: ${Math.round(stepsIn(runs) / seconds)} steps a second`,
      );
    }
  }
}

await tidily(async (teardown) => {
  const folder = scratchFolder(teardown);
  const data = join(folder, 'large');
  console.log(machine());
  await timeCommands(data, join(folder, 'small'));
  const service = await serve(teardown, { data, config: { learning: { enabled: false } } });
  await timeRoutes(service);
  await timeEncodings(service);
});
