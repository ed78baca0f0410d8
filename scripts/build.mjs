// Compiles the package into dist/.
import { execSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { digestOfSources, stampBuild } from './build-stamp.mjs';

const sources = digestOfSources();
rmSync('dist', { recursive: true, force: true });
execSync('npx tsc --noCheck', { stdio: 'inherit' });
chmodSync('dist/src/cli/main.js', 0o755);
await import('./bundle-console.mjs');
stampBuild(sources);
