// Readies a clone. It installs and builds only what is out of date, since a service may be running from it.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { isBuilt } from './build-stamp.mjs';
import { takeTurn } from './take-turn.mjs';

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

function isInstalled([folder, { version, optional }]) {
  const manifest = `${folder}/package.json`;
  return existsSync(manifest) ? readJson(manifest).version === version : optional;
}

function needsInstall() {
  // Linked modules belong to another checkout, and npm would empty them.
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  const { '': _root, ...locked } = readJson('package-lock.json').packages;
  return !Object.entries(locked).every(isInstalled);
}

await takeTurn('.cache/setup.lock');
if (needsInstall()) {
  // The npm that runs this script hands its own flags down, and may print JSON on standard output.
  execSync('npm ci --include=dev --ignore-scripts --no-global --no-dry-run --no-audit --no-fund', {
    stdio: ['ignore', process.stderr, process.stderr],
  });
}
if (!isBuilt()) await import('./build.mjs');
