import type { Cue } from './cue.ts';

/** The place of each cue that a model has weights for. */
export type Vocabulary = ReadonlyMap<Cue, number>;

/** At most `size` of the cues that reach `least`, those with the highest tally first. */
export function commonestCues(tallies: ReadonlyMap<Cue, number>, least: number, size: number): Cue[] {
  return [...tallies]
    .filter(([, count]) => count >= least)
    .sort(([cue, count], [otherCue, otherCount]) => otherCount - count || cue - otherCue)
    .slice(0, size)
    .map(([cue]) => cue);
}

export function vocabularyOf(cues: readonly Cue[]): Vocabulary {
  return new Map(cues.map((cue, place) => [cue, place]));
}

/** Leaves out the cues that the vocabulary lacks. */
export function placesOf(cues: readonly Cue[], vocabulary: Vocabulary): number[] {
  const places: number[] = [];
  for (const cue of cues) {
    const place = vocabulary.get(cue);
    if (place !== undefined) places.push(place);
  }
  return places;
}
