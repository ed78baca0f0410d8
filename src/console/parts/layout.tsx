import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';

export interface Parent {
  readonly children?: ComponentChildren;
}

interface Titled extends Parent {
  readonly title: string;
  /** What it shows, in a sentence. */
  readonly about?: ComponentChildren;
  readonly controls?: ComponentChildren;
}

export function Page({ title, about, controls, above, children }: Titled & { above?: VNode }): VNode {
  useEffect(() => {
    document.title = `${title} · Trapline`;
  }, [title]);
  return (
    <div class="page">
      <header class="page-head">
        <div>
          {above}
          <h1>{title}</h1>
          {about && <div class="muted">{about}</div>}
        </div>
        {controls}
      </header>
      {children}
    </div>
  );
}

export function Panel({ title, about, controls, children }: Titled): VNode {
  return (
    <section class="panel" aria-label={title}>
      <header class="panel-head">
        <div>
          <h2>{title}</h2>
          {about && <p class="muted">{about}</p>}
        </div>
        {controls}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Parent & { title: string }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

/** Small print at the foot of a panel. */
export function Footnote({ children }: Parent): VNode {
  return <footer class="footnote">{children}</footer>;
}

export function Figures({ children }: Parent): VNode {
  return <dl class="figures">{children}</dl>;
}

export function Figure({ name, note, children }: Parent & { name: string; note?: ComponentChildren }): VNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd class="figure">{children}</dd>
      {note && <dd class="muted">{note}</dd>}
    </div>
  );
}

export function Legend({ children }: Parent): VNode {
  return <div class="legend">{children}</div>;
}

/** One entry of a legend. */
export function Key({ shape, children }: Parent & { shape: string }): VNode {
  return (
    <span class="keyed">
      <span class={`shape ${shape}`} />
      {children}
    </span>
  );
}
