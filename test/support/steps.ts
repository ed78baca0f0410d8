/** Run-file steps for tests. */
export const shell = (command, more = {}) => ({
  tool: 'bash',
  args: { command },
  output: '',
  exit_code: 0,
  ...more,
});
export const edit = (n, more = {}) => shell(`sed -i 's/rate = ${n}/rate = ${n + 1}/' src/cart.py`, more);
export const read = (path, more = {}) => shell(`cat ${path}`, { output: `contents of ${path}`, ...more });
export const passingTest = (more = {}) => shell('pytest', { output: '9 passed in 0.10s', ...more });
export const edits = (count) => Array.from({ length: count }, (_, n) => edit(n));

/** Gives steps ids and rising times, so that they can be sent in any order. */
export const timed = (steps) =>
  steps.map((step, i) => ({
    ...step,
    id: `call-${i}`,
    time: new Date(Date.UTC(2027, 0, 1, 0, 0, i)).toISOString(),
  }));
