import { wordSet } from '../vocabulary.ts';
import { firstOperand, programOf } from './operands.ts';

/** A program that runs another. */
interface Wrapper {
  /** Its options that take a value. */
  readonly valued: ReadonlySet<string>;
  /** Operands of its own that come before the command, such as a duration or a container. */
  readonly operands: number;
}

const CONTAINER_OPTIONS = `-e --env --env-file -v --volume -w --workdir -u --user -p --publish --name --network
  --platform --entrypoint --mount -m --memory --cpus -f --file -n --namespace -c --container`;

/** Names, options that take a value, and leading operands. A name may include a subcommand. */
const WRAPPER_TABLE: readonly [string, string, number?][] = [
  ['nohup, exec, builtin, setsid, unbuffer, caffeinate, busybox, chronic, cross-env, corepack, winpty', ''],
  ['sudo, doas', '-u -g -h -p -C -D'],
  ['env, dotenv', '-u -C -e'],
  ['time, command', '-f -o'],
  ['nice, ionice, stdbuf, watch', '-n -c -i -o -e'],
  ['timeout, gtimeout', '-s -k --signal --kill-after', 1],
  ['taskset, flock, chroot, gosu, direnv exec, rustup run', '-w', 1],
  ['xargs, parallel', '-I -n -P -L -d -s -E -a -j'],
  ['xvfb-run, strace, ltrace, valgrind, perf stat, hyperfine', '-s -e -o -n'],
  ['npx, bunx, pnpx, npm exec, pnpm exec, pnpm dlx, yarn exec, yarn dlx, bun x', '-p --package -w --filter'],
  ['nyc, c8', '-r --reporter'],
  [
    'uv run, uvx, poetry run, pipenv run, pdm run, hatch run, rye run, pipx run, pixi run',
    '--with --python -p --project --directory --extra --group --package --from --env-file -C -e',
  ],
  ['conda run, mamba run, micromamba run', '-n --name -p --prefix --cwd'],
  ['bundle exec, rbenv exec, pyenv exec, asdf exec, mise exec, composer exec, opam exec, xcrun', ''],
  ['stack exec, cabal exec, devbox run, nix develop, fvm', ''],
  ['docker exec, docker run, podman exec, podman run, kubectl exec', CONTAINER_OPTIONS, 1],
  ['compose exec, compose run, docker-compose exec, docker-compose run', CONTAINER_OPTIONS, 1],
  ['ssh', '-o -i -p -l -F -J -L -R', 1],
  ['sshpass', '-p -f'],
];

const WRAPPERS = new Map<string, Wrapper>(
  WRAPPER_TABLE.flatMap(([names, valued, operands = 0]) =>
    names.split(', ').map((name) => [name, { valued: wordSet(valued), operands }] as const),
  ),
);
const WITH_SUBCOMMAND = new Set(
  [...WRAPPERS.keys()].filter((name) => name.includes(' ')).map((name) => name.split(' ')[0]),
);
const GLOBAL_OPTIONS = wordSet('-f --file -p -n --namespace --context --filter -F -C --directory --project');
const MOST_WRAPPERS = 8;

/** Where the wrapped command starts, or undefined if `words` is no wrapper. */
function commandStart(words: readonly string[]): number | undefined {
  const program = programOf(words[0]!);
  if (program === 'docker' && words[1] === 'compose') return 1;
  if (program === 'command' && /^-[vV]$/.test(words[1] ?? '')) return undefined;
  const subcommand = WITH_SUBCOMMAND.has(program) ? firstOperand(words, 1, GLOBAL_OPTIONS) : 0;
  const wrapper = WRAPPERS.get(subcommand === 0 ? program : `${program} ${words[subcommand]}`);
  if (wrapper === undefined) return undefined;
  let at = firstOperand(words, subcommand + 1, wrapper.valued) + wrapper.operands;
  at = firstOperand(words, at, wrapper.valued);
  while (/^\w+=/.test(words[at] ?? '')) at++;
  return at < words.length ? at : undefined;
}

/** The command inside wrappers such as `sudo`, `timeout`, `uv run` and `docker exec`. */
export function unwrap(words: string[]): string[] {
  let inner = words;
  for (let i = 0; i < MOST_WRAPPERS && inner.length > 1; i++) {
    const start = commandStart(inner);
    if (start === undefined) break;
    inner = inner.slice(start);
  }
  return inner;
}
