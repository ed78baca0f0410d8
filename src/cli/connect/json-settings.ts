import { isDeepStrictEqual } from 'node:util';
import { type Edit, keptTelemetry, type Receipt, type SettingsFile } from './change.ts';
import { HOOK_SCRIPT } from './commands.ts';
import { JsonText, type Path } from './json-text.ts';

export type Setting = readonly [path: Path, value: unknown];

export interface JsonSettings extends Pick<SettingsFile, 'name' | 'managed'> {
  readonly events: readonly string[];
  readonly hook: { readonly type: 'command'; readonly command: string; readonly timeout: number };
  readonly telemetry?: {
    /** The endpoint comes first. */
    readonly settings: readonly Setting[];
    /** Names the user's own telemetry set-up, if the settings without ours show one. */
    foreign(settings: JsonText): string | undefined;
  };
}

const EMPTY = '{}\n';
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const sizeOf = (value: unknown): number => Object.keys(Object(value)).length;

class Editor {
  readonly json: JsonText;
  readonly changes: string[] = [];
  readonly #receipt: Receipt;

  constructor(text: string, receipt: Receipt, path: string) {
    this.json = new JsonText(text.trim() ? text : EMPTY, path);
    this.#receipt = receipt;
  }

  /** Ours are known by their command, wherever they have been moved to. Later ones come first. */
  hooksAt(event: string): Path[] {
    const paths = listOf(this.json.get(['hooks', event])).flatMap((group, g) =>
      listOf(Object(group).hooks).flatMap((hook, h) =>
        String(Object(hook).command).includes(HOOK_SCRIPT) ? [['hooks', event, g, 'hooks', h]] : [],
      ),
    );
    return paths.reverse();
  }

  addHook(event: string, hook: JsonSettings['hook']): void {
    const [path] = this.hooksAt(event);
    if (path && this.json.get([...path, 'command']) === hook.command) return;
    if (path) this.json.set([...path, 'command'], hook.command);
    else this.#put(['hooks', event, listOf(this.json.get(['hooks', event])).length], { hooks: [hook] });
    this.changes.push(`+ hooks.${event}: ${hook.command}`);
  }

  removeHooks(): void {
    for (const event of Object.keys(Object(this.json.get(['hooks'])))) {
      for (const path of this.hooksAt(event)) {
        const alone = sizeOf(this.json.get(path.slice(0, -1))) === 1;
        this.json.remove(alone ? path.slice(0, -2) : path);
        this.changes.push(`- hooks.${event}: Trapline's hook`);
      }
    }
  }

  setValue([path, value]: Setting): void {
    const before = this.json.get(path);
    if (isDeepStrictEqual(before, value)) return;
    const earlier = this.#receipt.values.find((entry) => isDeepStrictEqual(entry.path, path));
    if (earlier) earlier.value = value;
    else this.#receipt.values.push({ path, value, before });
    this.#put(path, value);
    this.changes.push(`+ ${path.join('.')} = ${JSON.stringify(value)}`);
  }

  /** Takes back all values but those at `kept`. One that the user has changed since is theirs. */
  restoreValues(kept: readonly Path[] = []): void {
    const { values } = this.#receipt;
    this.#receipt.values = values.filter(({ path }) => kept.some((other) => isDeepStrictEqual(other, path)));
    for (const entry of values.toReversed()) {
      const { path, value, before } = entry;
      if (this.#receipt.values.includes(entry) || !isDeepStrictEqual(this.json.get(path), value)) continue;
      if (before === undefined) this.json.remove(path);
      else this.json.set(path, before);
      this.changes.push(`- ${path.join('.')} = ${JSON.stringify(value)}`);
    }
  }

  prune(): void {
    for (const path of this.#receipt.created.splice(0).reverse()) {
      const value = this.json.get(path);
      if (value instanceof Object && sizeOf(value) === 0) this.json.remove(path);
    }
  }

  #put(path: Path, value: unknown): void {
    for (let depth = 1; depth < path.length; depth++) {
      const parent = path.slice(0, depth);
      if (this.json.get(parent) !== undefined) continue;
      this.json.set(parent, typeof path[depth] === 'number' ? [] : {});
      this.#receipt.created.push(parent);
    }
    this.json.set(path, value);
  }
}

function undo(text: string, receipt: Receipt, path: string): Edit {
  const editor = new Editor(text, receipt, path);
  editor.removeHooks();
  editor.restoreValues();
  editor.prune();
  return { text: editor.changes.length > 0 ? editor.json.text : text, changes: editor.changes };
}

/** The user's own telemetry set-up, unless it sends to this service. */
function foreignIn(editor: Editor, telemetry: NonNullable<JsonSettings['telemetry']>): string | undefined {
  editor.restoreValues();
  const [path, endpoint] = telemetry.settings[0]!;
  return editor.json.get(path) === endpoint ? undefined : telemetry.foreign(editor.json);
}

/** A settings file with hooks in the shape that Claude Code, Codex and Gemini CLI share. */
export function jsonSettings({ name, managed, events, hook, telemetry }: JsonSettings): SettingsFile {
  function connect(text: string, receipt: Receipt, path: string): Edit {
    const foreign = telemetry && foreignIn(new Editor(text, structuredClone(receipt), path), telemetry);
    const settings = foreign ? [] : (telemetry?.settings ?? []);
    const editor = new Editor(text, receipt, path);
    editor.restoreValues(settings.map(([kept]) => kept));
    for (const setting of settings) editor.setValue(setting);
    for (const event of events) editor.addHook(event, hook);
    return {
      text: editor.json.text,
      changes: editor.changes,
      notes: foreign ? [keptTelemetry(foreign)] : [],
    };
  }
  return { name, managed, connect, undo };
}
