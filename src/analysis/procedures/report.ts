import { type PartsResult, partOptions, reportOfParts } from '../parts.ts';
import { prefixSpan } from './prefix-span.ts';
import { separating } from './separating.ts';
import { sweep } from './sweep.ts';
import { vocabulary } from './vocabulary.ts';

const PARTS = { vocabulary, sweep, prefix_span: prefixSpan, separating };

export type ProceduresResult = PartsResult<typeof PARTS>;

export const report = reportOfParts(partOptions(PARTS), PARTS);
