import { LRUCache } from 'lru-cache';
import { type Atom, STAGE_OF } from '../domain/atom.ts';
import type { CallFacts } from '../domain/facts.ts';
import { type Deed, decidingDeed } from './deed.ts';
import { guessWorkspace, resolvePath, withinUsualWorkspace } from './paths.ts';
import { readCommand } from './shell/command.ts';
import { type Arguments, digestOfCall, readArguments, stringsOf } from './tools/arguments.ts';
import { bareToolName, kindOfTool, type ToolKind } from './tools/names.ts';
import { commandOf, kindOfArguments, toolDeeds } from './tools/tool-deeds.ts';
import { traitsOf } from './traits.ts';
import { domainOf, queryWords } from './web.ts';

/** A call as one report gave it, redacted but uncut. */
export interface Call {
  readonly tool: string;
  readonly args?: unknown;
  readonly args_cut?: boolean;
  readonly thought?: string;
}

const MOST_FILES = 6;
const EXCERPT_LENGTH = 200;
const REPORTING_ATOMS: ReadonlySet<Atom> = new Set(['run_test', 'run_code', 'lint', 'package']);

function distinct<T>(items: T[]): T[] | undefined {
  if (items.length <= 1) return items.length === 0 ? undefined : items;
  return [...new Set(items)].slice(0, MOST_FILES);
}

/** Sums up a call's deeds. Fields that do not apply are left out, since facts are stored with each step. */
function factsOfDeeds(deeds: readonly Deed[], folder: string | undefined): CallFacts {
  const decider = decidingDeed(deeds);
  const facts: CallFacts = { atom: decider.atom };
  const files: string[] = [];
  const mentions: string[] = [];
  const domains: string[] = [];
  let workspace = guessWorkspace(folder ?? decider.folder, undefined);
  for (const deed of deeds) {
    const decides = deed.atom === decider.atom;
    for (const file of deed.files?.slice(0, MOST_FILES) ?? []) {
      const path = withinUsualWorkspace(resolvePath(file));
      if (path === '' || path === '.') continue;
      workspace ??= guessWorkspace(undefined, path);
      // `sed ... a.py > new && mv new a.py` overwrites what it has just read.
      if (decides && deed.overwrites && mentions.includes(path)) facts.atom = 'edit';
      if (decides) files.push(path);
      else if (deed.atom !== 'delete_file') mentions.push(path);
    }
    for (const url of deed.urls?.slice(0, MOST_FILES) ?? []) domains.push(...stringsOf(domainOf(url)));
    if (decides && deed.overwrites) facts.overwrites = true;
    if (deed.runs || REPORTING_ATOMS.has(deed.atom)) facts.runs = true;
    if (STAGE_OF[deed.atom] === 'verify') facts.checks = true;
    if (deed.atom === 'wait') facts.waits = true;
    if (deed.probes) facts.probes = true;
    if (deed.masks) facts.masks = true;
  }
  if (decider.command) facts.command = decider.command;
  if (decider.editor) facts.editor = decider.editor;
  if (decider.query) facts.query = queryWords(decider.query);
  if (workspace) facts.workspace = workspace;
  if (files.length > 0) facts.files = distinct(files);
  if (mentions.length > 0) facts.mentions = distinct(mentions);
  if (domains.length > 0) facts.domains = distinct(domains);
  return facts;
}

function folderOf({ by }: Arguments): string | undefined {
  return typeof by.folder === 'string' && by.folder !== '' ? resolvePath(by.folder) : undefined;
}

function shellFacts(args: Arguments, thought: string | undefined): CallFacts {
  const command = commandOf(args);
  if (command === undefined) return { atom: 'other', runs: true, traits: traitsOf(args.fields, thought) };
  const source = typeof command === 'string' ? command : command.join(' ');
  const folder = folderOf(args);
  const { deeds, invocations } = readCommand(command, folder);
  // A terminal agent sends no keys to see what a running program has printed since.
  if (source.trim() === '') deeds.push({ atom: 'wait', runs: true });
  const facts = factsOfDeeds(deeds, folder);
  facts.traits = traitsOf(args.fields, thought, { source, invocations });
  facts.excerpt = source.slice(0, EXCERPT_LENGTH);
  return facts;
}

function toolFacts(kind: Exclude<ToolKind, 'shell'>, call: Call, args: Arguments): CallFacts {
  const facts = factsOfDeeds(toolDeeds(kind, args), undefined);
  const subject = facts.files?.[0] ?? stringsOf(args.by.url ?? args.by.path)[0];
  facts.traits = traitsOf(args.fields, call.thought);
  if (facts.files?.[0]?.startsWith('/')) facts.traits = [...facts.traits, 'path:absolute'];
  facts.excerpt = (subject === undefined ? call.tool : `${call.tool} ${subject}`).slice(0, EXCERPT_LENGTH);
  return facts;
}

/** Makes the reader of calls. `tools` is the user's mapping, by full name or without the server's. */
export function createCallReader(tools: Readonly<Record<string, Atom>>): (call: Call) => CallFacts {
  const mapping = new Map(Object.entries(tools));
  const names = new LRUCache<string, { bare: string; kind?: ToolKind; mapped?: Atom }>({ max: 2000 });

  return (call) => {
    let name = names.get(call.tool);
    if (name === undefined) {
      const bare = bareToolName(call.tool);
      name = { bare, kind: kindOfTool(call.tool), mapped: mapping.get(call.tool) ?? mapping.get(bare) };
      names.set(call.tool, name);
    }
    const args = readArguments(call.args);
    const vague =
      name.kind === undefined ||
      (name.kind === 'run_code' && (args.by.command ?? args.by.code) !== undefined);
    const kind = name.mapped ?? (vague ? kindOfArguments(args) : name.kind!);
    const facts = kind === 'shell' ? shellFacts(args, call.thought) : toolFacts(kind, call, args);
    if (name.mapped !== undefined) {
      facts.atom = name.mapped;
      delete facts.overwrites;
    }
    if (call.args !== undefined && call.args !== null && !call.args_cut) {
      facts.digest = digestOfCall(name.bare, args.fields);
    }
    return facts;
  };
}
