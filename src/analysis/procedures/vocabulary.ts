import { ATOM_INDEX, ATOMS } from '../../domain/atom.ts';
import { type Merge, sizeOf, type Token } from '../../models/procedures/vocabulary.ts';
import { tally } from '../../stats/group.ts';
import { figure } from '../../stats/round.ts';
import type { Part } from '../parts.ts';
import type { Study } from '../study.ts';
import { fields, table } from '../table.ts';

export interface Procedure {
  readonly id: Token;
  /** Its atoms, in the pattern language. */
  readonly procedure: string;
  /** Its two branches in the merge tree. Null for an atom. */
  readonly merged_from: Merge | null;
  readonly uses: number;
  readonly share: number | null;
  readonly runs: number;
}

export interface VocabularyListing {
  readonly notes: readonly string[];
  readonly size: number;
  /** The atoms, then the merges in the order learned. */
  readonly procedures: readonly Procedure[];
}

function measure(study: Study): VocabularyListing {
  const { vocabulary, names, tokensOf } = study.procedures;
  const tokens = study.runs.map(tokensOf);
  const all = tokens.flat();
  const uses = tally(all);
  const users = tally(tokens.flatMap((own) => [...new Set(own)]));
  const describe = (id: Token, merged_from: Merge | null): Procedure => ({
    id,
    procedure: names[id]!,
    merged_from,
    uses: uses.get(id) ?? 0,
    share: figure((uses.get(id) ?? 0) / all.length, 4),
    runs: users.get(id) ?? 0,
  });
  const size = sizeOf(vocabulary);
  const cutShort = `Too few runs for ${study.vocabularySize} procedures: after ${size}, no pair occurs twice.`;
  return {
    notes: size < study.vocabularySize ? [cutShort] : [],
    size,
    procedures: [
      ...vocabulary.atoms.map((atom) => describe(ATOM_INDEX[atom], null)),
      ...vocabulary.merges.map((merge, i) => describe(ATOMS.length + i, merge)),
    ],
  };
}

export const vocabulary: Part<VocabularyListing> = {
  detail: 'atoms',
  measure,
  sections: ({ notes, size, procedures }) => [
    table(
      `Vocabulary of ${size} procedures, with its merge tree`,
      procedures,
      {
        ...fields('id'),
        'merged from': (row) => row.merged_from?.join(' + ') ?? null,
        ...fields('uses', 'share', 'runs', 'procedure'),
      },
      notes,
    ),
  ],
};
