import { expect, test } from 'vitest';
import { Spill } from '../../src/store/spill.ts';
import { serviceSuite } from './suite.ts';

serviceSuite(async () => ({}));

test('a value that is set aside comes back whole, and only once', () => {
  const spill = new Spill();
  const value = { ids: new Set([1, 2]), bits: Uint8Array.of(7), latest: -Infinity, text: 'é\0' };
  spill.put('run', value);
  expect([spill.take('other'), spill.take('run'), spill.take('run')]).toEqual([undefined, value, undefined]);
  spill.clear();
});
