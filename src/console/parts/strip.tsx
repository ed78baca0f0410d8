import type { VNode } from 'preact';
import { type Atom, readStripLetter, STAGE_OF, STAGES, type Stage } from '../../domain/atom.ts';
import { groupBy } from '../../stats/group.ts';
import { counted, spoken } from '../wording.ts';
import { Legend, type Parent } from './layout.tsx';

/** Each stage has its own height as well as its own colour. */
const HEIGHTS: Readonly<Record<Stage, number>> = { other: 3, explore: 7, verify: 11, change: 15, finish: 19 };
const BASELINE = 19;
const HEIGHT = 24;
const STEP_WIDTH = 6;
/** The share of each step's width that is left blank. */
const GAP = 0.2;

/** A few steps would make slabs, and very many would have gaps thinner than a pixel. */
function gapWhenStretched(steps: number): number {
  return steps > 250 ? 0 : Math.max(GAP, 1 - steps / 40);
}

interface StripProps {
  /** One `stripLetter` for each step. */
  readonly letters: string;
  /** Fills the width that it is given. */
  readonly stretched?: boolean;
  /** Steps outside these two are faded. */
  readonly span?: readonly [number, number] | null;
}

/** A bar for each step, with a mark under those that failed. One path draws all steps of an atom. */
export function Strip({ letters, stretched, span }: StripProps): VNode {
  const steps = [...letters].map((letter, index) => ({ index, ...readStripLetter(letter) }));
  const gap = stretched ? gapWhenStretched(steps.length) : GAP;
  const bars = (some: typeof steps, top: number, height: number): string =>
    some.map(({ index }) => `M${index + gap / 2} ${top}h${1 - gap}v${height}h${gap - 1}z`).join('');
  const failures = steps.filter(({ failed }) => failed);
  return (
    <svg
      class="strip"
      role="img"
      aria-label={`${counted(steps.length, 'step')}, ${failures.length} failed`}
      viewBox={`0 0 ${steps.length} ${HEIGHT}`}
      preserveAspectRatio="none"
      width={stretched ? '100%' : steps.length * STEP_WIDTH}
      height={HEIGHT}
    >
      {[...groupBy(steps, ({ atom }) => atom)].map(([atom, own]) => {
        const stage = STAGE_OF[atom];
        return (
          <path key={atom} class={stage} d={bars(own, BASELINE - HEIGHTS[stage], HEIGHTS[stage])}>
            <title>{spoken(atom)}</title>
          </path>
        );
      })}
      <path class="failed" d={bars(failures, BASELINE + 2, 3)}>
        <title>Failed</title>
      </path>
      {span && (
        <path
          class="veil"
          d={`M0 0H${span[0]}V${HEIGHT}H0zM${span[1] + 1} 0H${steps.length}V${HEIGHT}H${span[1] + 1}z`}
        />
      )}
    </svg>
  );
}

function StageBar({ stage }: { stage: Stage }): VNode {
  return <span class={`stage-bar ${stage}`} style={{ height: `${0.75 * HEIGHTS[stage]}px` }} />;
}

export function AtomName({ atom }: { atom: Atom }): VNode {
  return (
    <span class="keyed">
      <StageBar stage={STAGE_OF[atom]} />
      {spoken(atom)}
    </span>
  );
}

export function StageName({ stage }: { stage: Stage }): VNode {
  return (
    <span class="keyed">
      <StageBar stage={stage} />
      {spoken(stage)}
    </span>
  );
}

export function StripLegend({ children }: Parent): VNode {
  return (
    <Legend>
      {STAGES.map((stage) => (
        <StageName key={stage} stage={stage} />
      ))}
      <span class="keyed">
        <span class="stage-bar failed" />
        Failed
      </span>
      {children}
    </Legend>
  );
}
