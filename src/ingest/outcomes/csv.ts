import { parse } from 'csv-parse/sync';
import { Refusal } from '../../domain/refusal.ts';
import { knownAttributes } from '../formats/fields.ts';
import type { Grade } from './grade.ts';
import { OUTCOME_FORMS, readOutcome } from './outcome-text.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN_ROWS = 50;

/** The headings that each column goes by, best first, without case, spaces or punctuation. */
const HEADINGS = {
  outcome: ['outcome', 'resolved', 'isresolved', 'passed', 'pass', 'success', 'reward', 'score', 'result'],
  run_id: ['runid', 'run', 'sessionid', 'conversationid'],
  task_id: ['taskid', 'task', 'instanceid', 'taskname'],
  agent: ['agent'],
  model: ['model'],
  repository: ['repository'],
  branch: ['branch'],
  commit: ['commit', 'sha'],
};

type Column = keyof typeof HEADINGS;
const KEYS: readonly Column[] = ['run_id', 'task_id', 'commit', 'branch'];
const NOT_GRADED = new Set(['', '-', '–', '—', 'na', 'n/a', '#n/a', 'nan', 'null', 'none']);
const ROUNDED_ID = /^\d[.,]\d+E\+\d+$/;

interface Row {
  readonly cells: string[];
  readonly line: number;
}

/** Spreadsheets keep a cell as text by writing it as `="007"`. */
const cleaned = (cell: string): string => cell.trim().replace(/^="(.*)"$/, '$1');

function readRows(text: string, delimiter: string, limit?: number): Row[] {
  const rows: Row[] = [];
  parse(text, {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    ltrim: true,
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_error: limit !== undefined,
    to: limit,
    on_record(cells, { lines }) {
      rows.push({ cells: cells.map(cleaned), line: lines });
      return cells;
    },
  });
  return rows;
}

const headingOf = (cell: string): string => cell.toLowerCase().replace(/[^\p{L}\d]/gu, '');

function positionOf(header: Row, column: Column): number {
  const headings = header.cells.map(headingOf);
  return HEADINGS[column].map((heading) => headings.indexOf(heading)).find((at) => at >= 0) ?? -1;
}

function isHeader(row: Row): boolean {
  return positionOf(row, 'outcome') >= 0 && KEYS.some((column) => positionOf(row, column) >= 0);
}

function createGrader(header: Row): (row: Row) => Grade {
  const columns = Object.keys(HEADINGS) as Column[];
  const positions = new Map(columns.map((column) => [column, positionOf(header, column)]));
  for (const [column, at] of positions) {
    const twice = at >= 0 && header.cells.map(headingOf).lastIndexOf(headingOf(header.cells[at]!)) > at;
    if (twice) throw new Refusal('invalid', `two columns hold ${column}: rename or remove one`);
  }
  return ({ cells, line }) => {
    const cell = (column: Column): string | undefined => cells[positions.get(column)!] || undefined;
    const faulty = (fault: string): Grade => ({ line, fault });
    if (cells.slice(header.cells.length).some(Boolean)) {
      return faulty('the row has more cells than the header: put quotes around a value with a comma');
    }
    if (!KEYS.some(cell)) return faulty('the row names no run, task, commit or branch');
    const rounded = KEYS.map(cell).find((id) => ROUNDED_ID.test(id ?? ''));
    if (rounded) return faulty(`a spreadsheet has rounded the id to ${rounded}: format its column as text`);
    const written = cell('outcome') ?? '';
    const outcome = readOutcome(written);
    if (outcome === undefined && !NOT_GRADED.has(written.toLowerCase())) {
      return faulty(`${JSON.stringify(written.slice(0, 40))} is no outcome: write ${OUTCOME_FORMS}`);
    }
    if (cell('run_id')) return { line, outcome, run_id: cell('run_id') };
    const attributes = knownAttributes({
      repository: cell('repository'),
      branch: cell('branch'),
      commit: cell('commit'),
    });
    return {
      line,
      outcome,
      task_id: cell('task_id'),
      agent: cell('agent'),
      model: cell('model'),
      attributes,
    };
  };
}

/** Blank rows, comments, the header again and a closing total. */
function isDecoration({ cells }: Row, header: Row): boolean {
  const first = cells.find(Boolean);
  if (first === undefined || /^#(?:\s|$)/.test(first)) return true;
  if (/^(?:(?:grand )?total|sum|average|mean):?$/i.test(first)) return true;
  return cells.every((cell, at) => cell === header.cells[at]);
}

/** The grades in a table. The header is found below any title, and shows the delimiter. */
export function csvGrades(text: string): Grade[] | undefined {
  const delimiter = DELIMITERS.find((each) => readRows(text, each, HEADER_WITHIN_ROWS).some(isHeader));
  if (delimiter === undefined) return undefined;
  const rows = readRows(text, delimiter);
  const [header, ...body] = rows.slice(rows.findIndex(isHeader));
  return body.filter((row) => !isDecoration(row, header!)).map(createGrader(header!));
}
