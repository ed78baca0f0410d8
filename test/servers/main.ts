// `npm run servers` installs and starts the shared test servers. `npm run servers stop` ends them.
import { rmSync, writeFileSync } from 'node:fs';
import { end, isRunning } from './daemon.ts';
import { install } from './install.ts';
import { startKafka } from './kafka.ts';
import { startPostgres } from './postgres.ts';
import { readShared, SHARED_PATH } from './shared.ts';

async function start(): Promise<void> {
  install();
  const shared = readShared();
  const save = (): void => writeFileSync(SHARED_PATH, JSON.stringify(shared), { mode: 0o600 });
  if (!shared.postgres || !isRunning(shared.postgres))
    shared.postgres = await startPostgres({ detached: true });
  save();
  if (!shared.kafka || !isRunning(shared.kafka)) shared.kafka = await startKafka({ detached: true });
  save();
  console.log(`Kafka       ${shared.kafka.brokers}\nPostgreSQL  ${shared.postgres.url}`);
}

async function stop(): Promise<void> {
  const { kafka, postgres } = readShared();
  if (kafka) await end(kafka, 'SIGKILL');
  if (postgres) await end(postgres, 'SIGQUIT');
  for (const path of [kafka?.folder, postgres?.folder, SHARED_PATH]) {
    if (path) rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  }
}

const [action = 'start'] = process.argv.slice(2);
if (action === 'start') await start();
else if (action === 'stop') await stop();
else throw new Error(`Unknown action "${action}". Use "start" or "stop".`);
