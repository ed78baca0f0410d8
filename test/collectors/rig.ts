import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { scratch } from '../support/service.ts';

export const NOTES_ON_STREAKS = { recovery: { mode: 'note', rules: ['edit_streak'] } };

/** A stand-in for the service. Unless `answer` says otherwise, it never replies. */
export async function startMock(answer = (_request, _response) => {}) {
  const server = createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A git repository with one commit, on the branch `main`. */
export function repository(remote = 'https://example.invalid/acme/shop.git') {
  const cwd = scratch();
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8' }).trim();
  const commit = () => {
    git('commit', '-qm', 'Work', '--allow-empty');
    return git('rev-parse', 'HEAD');
  };
  git('init', '-qb', 'main');
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'Test@example.invalid');
  git('remote', 'add', 'origin', remote);
  return { cwd, git, commit, head: commit() };
}
