import { exec } from 'node:child_process';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { type DemoTask, filesOf, testPath } from './tasks.ts';

const COMMAND_MS = 20_000;

export interface CommandResult {
  readonly output: string;
  readonly exit_code: number;
}

export const testCommand = (task: DemoTask): string => `node --test --test-reporter=spec ${testPath(task)}`;

/** A task's files in a scratch folder, with the tools that work on them. */
export class Checkout {
  readonly folder: string;
  readonly #task: DemoTask;
  readonly #signal: AbortSignal;
  #versioned = false;

  private constructor(folder: string, task: DemoTask, signal: AbortSignal) {
    this.folder = folder;
    this.#task = task;
    this.#signal = signal;
  }

  static async create(folder: string, task: DemoTask, signal: AbortSignal): Promise<Checkout> {
    const checkout = new Checkout(folder, task, signal);
    for (const [path, content] of Object.entries(filesOf(task))) await checkout.write(path, content);
    const commit = 'git -c user.name=demo -c user.email=demo@example.invalid commit -qm Start';
    const setUp = await checkout.execute(`git init -qb fix/${task.id} && git add . && ${commit}`);
    checkout.#versioned = setUp.exit_code === 0;
    return checkout;
  }

  /** False where git is not installed. */
  get versioned(): boolean {
    return this.#versioned;
  }

  /** Commands see none of the user's environment or settings. */
  execute(command: string): Promise<CommandResult> {
    const { PATH, SystemRoot } = process.env;
    const env = { PATH: dirname(process.execPath) + delimiter + PATH, SystemRoot, GIT_CONFIG_NOSYSTEM: '1' };
    const options = { cwd: this.folder, env, timeout: COMMAND_MS, signal: this.#signal };
    return new Promise((resolve) => {
      exec(command, options, (error, stdout, stderr) => {
        const output = (stdout + stderr).replaceAll(this.folder, '.');
        resolve({ output, exit_code: error ? Number(error.code) || 1 : 0 });
      });
    });
  }

  read(path: string): Promise<string> {
    return readFile(join(this.folder, path), 'utf8').catch((error: Error) => {
      throw new Error(error.message.replace(this.folder, '.'));
    });
  }

  async write(path: string, content: string): Promise<string> {
    await mkdir(dirname(join(this.folder, path)), { recursive: true });
    await writeFile(join(this.folder, path), content);
    return `Wrote ${path}`;
  }

  async replace(path: string, old_string: string, new_string: string): Promise<string> {
    const content = await this.read(path);
    if (!content.includes(old_string)) throw new Error(`the text to replace is not in ${path}`);
    await this.write(path, content.replace(old_string, new_string));
    return `Edited ${path}`;
  }

  async search(pattern: string): Promise<string> {
    const found: string[] = [];
    for (const path of Object.keys(filesOf(this.#task))) {
      const lines = (await this.read(path)).split('\n');
      found.push(...lines.flatMap((line, i) => (line.includes(pattern) ? `${path}:${i + 1}:${line}` : [])));
    }
    return found.join('\n');
  }
}
