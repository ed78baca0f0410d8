import { stripLetter } from '../../src/domain/atom.ts';

let serial = 0;

export const anAlert = (fields = {}) => ({
  id: `alert-${++serial}`,
  rule: 'edit_streak',
  severity: 'warning',
  agent: 'fixer',
  attributes: {},
  run_id: 'r1',
  index: 7,
  message: 'Five edits in a row to src/cart.py.',
  details: {},
  record: null,
  raised: Date.now(),
  status: 'active',
  feedback: null,
  ...fields,
});

export const aVerdict = (fields = {}) => ({
  run_id: 'r1',
  index: 0,
  atom: 'edit',
  risk: 0.5,
  next: [],
  next_stage: null,
  fingerprint: [],
  ...fields,
});

export const aRun = ({ atoms = ['edit'], ...fields } = {}) => ({
  run_id: 'r1',
  agent: 'fixer',
  attributes: {},
  status: 'live',
  ending: 'no_edits',
  trap: false,
  access: false,
  repair: false,
  alert_counts: {},
  step_count: atoms.length,
  strip: atoms.map((atom) => stripLetter(atom, false)).join(''),
  ...fields,
});

export const anUpdate = (fields = {}) => ({
  kind: 'update',
  run: aRun(),
  verdicts: [],
  steps: [],
  raised: [],
  withdrawn: [],
  ...fields,
});

/** The sum of a metric's samples in a scrape, over those that carry all of `labels`. */
export function total(scrape, name, labels = {}) {
  const wanted = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
  return scrape
    .split('\n')
    .filter((line) => line.startsWith(`${name}{`) || line.startsWith(`${name} `))
    .filter((line) => wanted.every((pair) => line.includes(pair)))
    .reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(' '))), 0);
}

export const net = (scrape, name, labels) =>
  total(scrape, `trapline_${name}_total`, labels) - total(scrape, `trapline_${name}_retracted_total`, labels);
