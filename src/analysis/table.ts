import type { Interval } from '../stats/bootstrap.ts';
import { round } from '../stats/round.ts';
import type { Cell, Section } from './report.ts';

/** A section with a row for each item. An empty table is left out, so that only its notes show. */
export function table<T>(
  title: string,
  items: readonly T[],
  columns: Readonly<Record<string, (item: T) => Cell>>,
  notes: readonly string[] = [],
): Section {
  if (items.length === 0) return { title, notes: notes.length > 0 ? notes : ['None.'] };
  const cells = Object.values(columns);
  const rows = items.map((item) => cells.map((cell) => cell(item)));
  return { title, notes, columns: Object.keys(columns), rows };
}

/** Columns that show fields as they are, each under its name without underscores. */
export function fields<K extends string>(...names: K[]): Record<string, (item: Record<K, Cell>) => Cell> {
  return Object.fromEntries(names.map((name) => [name.replaceAll('_', ' '), (item) => item[name]]));
}

/** A square table with the same labels on both sides. Labels may be any text, so they are never keys. */
export function matrix(
  title: string,
  labels: readonly string[],
  cells: readonly (readonly Cell[])[],
  notes: readonly string[],
): Section {
  const numbers = labels.map((_, i) => `#${i + 1}`);
  const rows = labels.map((label, i) => [`${numbers[i]} ${label}`, ...cells[i]!]);
  return { title, notes, columns: ['agent', ...numbers], rows };
}

export function roundInterval(interval: Interval | null): Interval | null {
  return interval && [round(interval[0], 3), round(interval[1], 3)];
}

export function intervalCell(interval: Interval | null): Cell {
  return interval && `${interval[0]} to ${interval[1]}`;
}
