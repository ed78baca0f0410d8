import type { Section } from '../report.ts';
import { fields, table } from '../table.ts';
import { compactPath } from './paths.ts';
import type { Block, LandscapeMap, LandscapeResult, RunPath } from './result.ts';

const MOST_HOPS = 40;
const MARKS = { core: '+', trap: '!' };

export function titleOf({ task_id }: LandscapeMap): string {
  return task_id === null ? 'Landscape of the pooled runs' : `Landscape of ${task_id}`;
}

export function summaryOf({ paths, steps, steps_in_blocks, blocks, gates }: LandscapeMap): string {
  const counts = `${paths.length} runs, ${blocks.length} blocks and ${gates.length} gates`;
  return `${counts}. ${steps_in_blocks} of ${steps} steps lie in a block.`;
}

function pathInWords(path: RunPath, blocks: readonly Block[]): string {
  const hops = compactPath(path).map((id) => {
    const { region } = blocks[id]!;
    return region === null ? `${id}` : `${id}${MARKS[region]}`;
  });
  return hops.length > MOST_HOPS ? `${hops.slice(0, MOST_HOPS).join(' ')} …` : hops.join(' ');
}

const BLOCK_COLUMNS = {
  block: (block: Block) => block.id,
  ...fields('steps', 'runs', 'pass_rate', 'field'),
  'telling keys': (block: Block) => block.keys.join(' '),
};

function mapSections(map: LandscapeMap): Section[] {
  const { blocks, gates, paths, has_regions } = map;
  const blocksIn = (region: Block['region']): Block[] => blocks.filter((block) => block.region === region);
  const strongestFirst = (a: Block, b: Block): number => Math.abs(b.field!) - Math.abs(a.field!);
  const regions = has_regions
    ? [
        table('Cores', blocksIn('core').sort(strongestFirst), BLOCK_COLUMNS),
        table('Traps', blocksIn('trap').sort(strongestFirst), BLOCK_COLUMNS),
      ]
    : [];
  const events = {
    access: (path: RunPath) => path.events.access,
    trap: (path: RunPath) => path.events.trap,
    repair: (path: RunPath) => path.events.repair,
  };
  return [
    ...regions,
    table(has_regions ? 'Other blocks' : 'Blocks', blocksIn(null), BLOCK_COLUMNS),
    table(
      'Gates',
      gates.toSorted((a, b) => b.blocks.length - a.blocks.length),
      {
        blocks: (gate) => gate.blocks.join(' '),
        ...fields('run_id', 'index'),
        'telling keys': (gate) => gate.keys.join(' '),
      },
    ),
    table(
      'Paths',
      paths,
      {
        ...fields('run_id', 'agent', 'outcome'),
        ...(has_regions && events),
        path: (path) => pathInWords(path, blocks),
      },
      [
        has_regions
          ? 'The blocks of each run in order: + marks a core, ! a trap.'
          : 'The blocks of each run in order.',
      ],
    ),
  ];
}

function cutTo(limit: number, section: Section): Section {
  const { rows, notes = [] } = section;
  if (!rows || rows.length <= limit) return section;
  const note = `The first ${limit} of ${rows.length}: raise --limit for more.`;
  return { ...section, rows: rows.slice(0, limit), notes: [...notes, note] };
}

export function sections({ notes, tasks, landscape, limit }: LandscapeResult): Section[] {
  const all = landscape
    ? [{ title: titleOf(landscape), notes: [summaryOf(landscape), ...notes] }, ...mapSections(landscape)]
    : [
        table(
          'Tasks that have a landscape',
          tasks,
          fields('task_id', 'runs', 'labelled', 'passed', 'agents', 'steps'),
          notes,
        ),
      ];
  return all.map((section) => cutTo(limit, section));
}
