import { effect, signal } from '@preact/signals';
import { Monitor, Moon, Sun } from 'lucide-preact';
import type { VNode } from 'preact';
import { type Toggle, Toggles } from './parts/toggles.tsx';

const KEY = 'trapline.theme';
const SYSTEM = 'light dark';

const THEMES: readonly Toggle<string>[] = [
  { value: SYSTEM, words: "The system's theme", Icon: Monitor },
  { value: 'light', words: 'Light', Icon: Sun },
  { value: 'dark', words: 'Dark', Icon: Moon },
];

const scheme = signal(localStorage.getItem(KEY) ?? SYSTEM);

effect(() => {
  document.documentElement.style.colorScheme = scheme.value;
});

function choose(chosen: string): void {
  localStorage.setItem(KEY, chosen);
  scheme.value = chosen;
}

export function ThemeToggles(): VNode {
  return <Toggles label="Theme" toggles={THEMES} chosen={scheme.value} iconsOnly onChoose={choose} />;
}
