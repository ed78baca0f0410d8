// Readies a clone: installs its dependencies if they are missing, and builds it.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/typescript')) {
  execSync('npm ci --include=dev --ignore-scripts', { stdio: 'inherit' });
}
await import('./build.mjs');
