import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdtempSync, readFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../src/config/config.ts';

const read = (path) => readFileSync(join('deploy', path), 'utf8');
const services = Object.values(parse(read('compose.yaml'), { merge: true }).services);

test('Compose publishes ports on loopback only', () => {
  const ports = services.flatMap((service) => service.ports ?? []);
  expect(ports).toContain('127.0.0.1:4318:4318');
  expect(ports.filter((port) => !port.startsWith('127.0.0.1:'))).toEqual([]);
});

test('Compose mounts only files that exist', () => {
  const mounts = services.flatMap((service) => service.volumes ?? []).filter((mount) => mount[0] === '.');
  expect(mounts.length).toBeGreaterThan(0);
  expect(mounts.filter((mount) => !existsSync(join('deploy', mount.split(':')[0])))).toEqual([]);
});

test('Compose has no default secret, and the script makes each one that it needs, once', () => {
  const settings = services.flatMap((service) => Object.entries(service.environment ?? {}));
  const secrets = settings.filter(([name]) => /PASSWORD|TOKEN|DATABASE/.test(name));
  const needed = new Set(secrets.map(([, value]) => /\$\{(\w+):\?/.exec(value)?.[1]));

  const folder = mkdtempSync(join(tmpdir(), 'trapline-'));
  const script = join(folder, 'make-secrets.sh');
  copyFileSync('deploy/make-secrets.sh', script);
  execFileSync('sh', [script]);
  const made = readFileSync(join(folder, '.env'), 'utf8');
  expect(new Set(made.match(/^\w+(?==[0-9a-f]{48}$)/gm))).toEqual(needed);
  expect(statSync(join(folder, '.env')).mode & 0o077).toBe(0);
  expect(() => execFileSync('sh', [script], { stdio: 'ignore' })).toThrow();
  expect(readFileSync(join(folder, '.env'), 'utf8')).toBe(made);
});

test('the image does not run as root', () => {
  expect(read('Dockerfile').match(/^USER .*/gm)).toEqual(['USER 1000:1000']);
});

test.each(['compose', 'kubernetes'])('the configuration for %s is valid', (folder) => {
  expect(parseConfig(parse(read(`${folder}/trapline.yaml`))).kafka.partitions).toBe(12);
});
