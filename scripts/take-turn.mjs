// Keeps two terminals from setting up one clone at the same moment.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

function tryToLock(path) {
  try {
    writeFileSync(path, `${process.pid}`, { flag: 'wx' });
    return true;
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
    return false;
  }
}

function isHeld(path) {
  try {
    const holder = Number(readFileSync(path, 'utf8'));
    return holder > 0 && holder !== process.pid && process.kill(holder, 0);
  } catch {
    return false;
  }
}

/** Holds the lock until this process ends. One left by a killed process is taken over. */
export async function takeTurn(path) {
  mkdirSync(dirname(path), { recursive: true });
  if (isHeld(path)) console.error(`Waiting for another setup to finish. If none runs, delete ${path}.`);
  while (!tryToLock(path)) {
    await sleep(200);
    if (!isHeld(path)) rmSync(path, { force: true });
  }
  process.on('exit', () => rmSync(path, { force: true }));
}
