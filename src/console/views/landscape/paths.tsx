import type { ComponentChildren, VNode } from 'preact';
import type { RunPath } from '../../../analysis/landscape/result.ts';
import { Outcome } from '../../parts/badges.tsx';
import { Footnote, Panel } from '../../parts/layout.tsx';
import { linkTo, linkWith, stayPut } from '../../place.ts';
import { staysOf } from '../../stays.ts';
import { counted } from '../../wording.ts';
import type { Focus } from './graph.tsx';
import { toneOf } from './outline.ts';

/** The top and the height of a stay: cores rise above the line, and traps sink under it. */
const BANDS: Record<string, object> = {
  core: { y: 0, height: 10 },
  trap: { y: 6, height: 10 },
  loose: { y: 7.5, height: 1 },
};
const ON_THE_LINE = { y: 5, height: 6 };

function Ribbon({ map, path, chosen }: Omit<Focus, 'traced'> & { path: RunPath }): VNode {
  const kinds = path.blocks.map((id) => (id === null ? 'loose' : toneOf(map, map.blocks[id]!)));
  const inChosen = staysOf(path.blocks).filter(({ value }) => value === chosen?.id);
  const { access, trap } = path.events;
  const label = [counted(kinds.length, 'step'), access && 'reached a core', trap && 'entered a trap'];
  return (
    <svg
      class="ribbon"
      viewBox={`0 0 ${kinds.length} 20`}
      preserveAspectRatio="none"
      role="img"
      aria-label={label.filter(Boolean).join(', ')}
    >
      {staysOf(kinds).map(({ value, from, to }) => (
        <rect key={from} class={value} x={from} width={to - from} {...(BANDS[value] ?? ON_THE_LINE)} />
      ))}
      {inChosen.map(({ from, to }) => (
        <rect key={`chosen ${from}`} class="chosen" x={from} width={to - from} y={18} height={2} />
      ))}
    </svg>
  );
}

export function Paths({ map, traced, chosen, about }: Focus & { about: ComponentChildren }): VNode {
  const paths = map.paths.toSorted((a, b) => (b.outcome ?? -1) - (a.outcome ?? -1));
  return (
    <Panel
      title={counted(paths.length, 'run')}
      about={about}
      controls={traced && <a href={linkTo('runs', traced.run_id)}>Open run</a>}
    >
      <nav class="options" aria-label="Runs to trace">
        {paths.map((path) => (
          <a
            key={path.run_id}
            href={linkWith({ run: path === traced ? undefined : path.run_id })}
            onClick={stayPut}
            title={path.run_id}
            aria-current={path === traced ? 'true' : undefined}
          >
            <span class="cut">{path.agent}</span>
            <Outcome outcome={path.outcome} />
            <Ribbon map={map} path={path} chosen={chosen} />
          </a>
        ))}
      </nav>
      <Footnote>
        <span>
          Each line is a run, step by step.{map.has_regions && ' It rises in a core and sinks in a trap.'}
        </span>
      </Footnote>
    </Panel>
  );
}
