import { type Atom, STAGE_OF } from '../domain/atom.ts';
import type { CallFacts } from '../domain/facts.ts';
import { type Deed, decidingDeed, runsProgram } from './deed.ts';
import { guessWorkspace, resolvePath, withinUsualWorkspace } from './paths.ts';
import { domainOf, queryWords } from './web.ts';

const LONGEST_LIST = 6;

type ListName = 'files' | 'mentions' | 'deletes' | 'domains';

function addTo(facts: CallFacts, name: ListName, item: string): void {
  const list = facts[name] ?? [];
  if (list.length < LONGEST_LIST && !list.includes(item)) facts[name] = [...list, item];
}

function addFiles(facts: CallFacts, deed: Deed, deciding: Atom): void {
  const decides = deed.atom === deciding;
  if (decides && deed.overwrites) facts.overwrites = true;
  for (const file of deed.files?.slice(0, LONGEST_LIST) ?? []) {
    const path = withinUsualWorkspace(resolvePath(file, deed.folder));
    if (path === '' || path === '.') continue;
    // `sed ... a.py > new && mv new a.py` overwrites what it has just read.
    if (decides && deed.overwrites && facts.mentions?.includes(path)) facts.atom = 'edit';
    if (deed.atom === 'delete_file') addTo(facts, 'deletes', path);
    if (decides) addTo(facts, 'files', path);
    else if (deed.atom !== 'delete_file') addTo(facts, 'mentions', path);
  }
}

function addMarks(facts: CallFacts, deed: Deed): void {
  if (runsProgram(deed)) facts.runs = true;
  if (STAGE_OF[deed.atom] === 'verify') facts.checks = true;
  if (deed.atom === 'wait') facts.waits = true;
  if (deed.probes) facts.probes = true;
  for (const url of deed.urls?.slice(0, LONGEST_LIST) ?? []) {
    const domain = domainOf(url);
    if (domain !== undefined) addTo(facts, 'domains', domain);
  }
}

/** Sums up a call's deeds. Fields that do not apply are left out, since facts are stored with each step. */
export function factsOfDeeds(deeds: readonly Deed[], folder?: string): CallFacts {
  const decider = decidingDeed(deeds);
  const facts: CallFacts = { atom: decider.atom };
  for (const deed of deeds) {
    addFiles(facts, deed, decider.atom);
    addMarks(facts, deed);
  }
  if (decider.command) facts.command = decider.command;
  if (decider.editor) facts.editor = decider.editor;
  if (decider.query) facts.query = queryWords(decider.query);
  const workspace = guessWorkspace(folder ?? decider.folder, facts.files?.[0]);
  if (workspace !== undefined) facts.workspace = workspace;
  return facts;
}
