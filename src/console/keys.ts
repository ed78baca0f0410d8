import { useLayoutEffect } from 'preact/hooks';

function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof Element && target.matches('select, input:not([type=range])');
}

/** Single keys that act anywhere on the page, except in a field. */
export function useKeys(actions: Readonly<Record<string, () => void>>): void {
  useLayoutEffect(() => {
    function press(event: KeyboardEvent): void {
      const modified = event.ctrlKey || event.metaKey || event.altKey;
      if (modified || isTyping(event) || !Object.hasOwn(actions, event.key)) return;
      event.preventDefault();
      actions[event.key]!();
    }
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  });
}
