import { execFile } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Daemon, freePort, type Lifetime, startDaemon } from './daemon.ts';
import { KAFKA_JARS, program } from './install.ts';

const run = promisify(execFile);

const JVM = [
  '-Xmx512m',
  '-XX:+UseSerialGC',
  '-Djava.net.preferIPv4Stack=true',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
  '-cp',
  join(KAFKA_JARS, '*'),
];

/** Without its optimising compiler the JVM starts sooner and runs slower. */
const QUICK_START = '-XX:TieredStopAtLevel=1';

const SINGLE_NODE = {
  'process.roles': 'broker,controller',
  'node.id': 1,
  'controller.listener.names': 'CONTROLLER',
  'inter.broker.listener.name': 'PLAINTEXT',
  'auto.create.topics.enable': false,
  'offsets.topic.replication.factor': 1,
  'offsets.topic.num.partitions': 2,
  'group.initial.rebalance.delay.ms': 0,
  'log.cleaner.dedupe.buffer.size': 4 * 1024 * 1024,
  'log.index.size.max.bytes': 1024 * 1024,
  'num.io.threads': 2,
  'num.network.threads': 2,
  // After a crash the node cannot register again until its old session has lapsed.
  'broker.heartbeat.interval.ms': 1000,
  'broker.session.timeout.ms': 6000,
};

/** Listeners that need TLS, with the certificate in `ca`. */
export interface Secured {
  readonly tls: string;
  /** Also needs SASL: PLAIN or SCRAM-SHA-512. */
  readonly sasl: string;
  /** Also needs a client certificate: `ca` with `key`. */
  readonly mutual: string;
  readonly ca: string;
  readonly key: string;
  readonly username: string;
  readonly password: string;
}

interface BrokerOptions extends Lifetime {
  readonly secure?: boolean;
  readonly optimise?: boolean;
}

export interface Broker extends Daemon {
  readonly brokers: string[];
  readonly secured?: Secured;
}

const freeAddress = async (): Promise<string> => `127.0.0.1:${await freePort()}`;

async function secure(folder: string): Promise<Secured> {
  const [ca, key] = [join(folder, 'certificate.pem'), join(folder, 'key.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=broker'.split(' ');
  const output = ['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', ca];
  await run(program('openssl'), [...request, ...output]);
  writeFileSync(`${key}.store`, readFileSync(key, 'utf8') + readFileSync(ca, 'utf8'));
  const [tls, sasl, mutual] = [await freeAddress(), await freeAddress(), await freeAddress()];
  return { tls, sasl, mutual, ca, key, username: 'trapline', password: randomUUID() };
}

function securitySettings({ ca, key, username, password }: Secured): Record<string, string> {
  const modules = 'org.apache.kafka.common.security';
  return {
    'listener.security.protocol.map':
      'CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,TLS:SSL,SASL:SASL_SSL,MUTUAL:SSL',
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': `${key}.store`,
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': ca,
    'listener.name.mutual.ssl.client.auth': 'required',
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-512',
    'listener.name.sasl.plain.sasl.jaas.config': `${modules}.plain.PlainLoginModule required user_${username}="${password}";`,
    'listener.name.sasl.scram-sha-512.sasl.jaas.config': `${modules}.scram.ScramLoginModule required;`,
  };
}

/** A broker of the caller's own, in KRaft mode. */
export async function startKafka(options: BrokerOptions = {}): Promise<Broker> {
  const folder = mkdtempSync(join(tmpdir(), 'trapline-kafka-'));
  const secured = options.secure ? await secure(folder) : undefined;
  const [plain, controller] = [await freeAddress(), await freeAddress()];
  const advertised = [`PLAINTEXT://${plain}`];
  if (secured)
    advertised.push(`TLS://${secured.tls}`, `SASL://${secured.sasl}`, `MUTUAL://${secured.mutual}`);
  const settings = {
    ...SINGLE_NODE,
    ...(secured && securitySettings(secured)),
    'log.dirs': join(folder, 'data'),
    'controller.quorum.voters': `1@${controller}`,
    'advertised.listeners': advertised.join(),
    listeners: [...advertised, `CONTROLLER://${controller}`].join(),
  };
  const path = join(folder, 'server.properties');
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(path, lines.join(''));

  const format = ['format', `--config=${path}`, `--cluster-id=${randomBytes(16).toString('base64url')}`];
  if (secured)
    format.push('--add-scram', `SCRAM-SHA-512=[name=${secured.username},password=${secured.password}]`);
  await run(program('java'), [QUICK_START, ...JVM, 'kafka.tools.StorageTool', ...format]);
  const daemon = await startDaemon({
    detached: options.detached,
    folder,
    command: program('java'),
    args: [...(options.optimise ? [] : [QUICK_START]), ...JVM, 'kafka.Kafka', path],
    ready: 'Kafka Server started',
    cleanSignal: 'SIGTERM',
    quickSignal: 'SIGKILL',
  });
  return Object.assign(daemon, { brokers: [plain], secured });
}
