import fc from 'fast-check';

/** The method as the paper states it, with no thought for speed. */
export function naiveSimilarity(steps) {
  const idf = (key) => Math.log((1 + steps.length) / (1 + steps.filter((keys) => keys.includes(key)).length));
  const weigh = (keys) => keys.reduce((total, key) => total + idf(key), 0);
  return (a, b) => {
    const shared = weigh(a.filter((key) => b.includes(key)));
    return shared === 0 ? 0 : Math.round((1e9 * shared) / weigh([...new Set([...a, ...b])])) / 1e9;
  };
}

export function naiveEdges(steps, k) {
  const similarity = naiveSimilarity(steps);
  const table = steps.map((a) => steps.map((b) => similarity(a, b)));
  const kth = table.map((row, i) => row.toSpliced(i, 1).sort((a, b) => b - a)[k - 1] ?? 0);
  const mutual = (i, j) => i < j && table[i][j] > 0 && table[i][j] >= Math.max(kth[i], kth[j]);
  return steps.flatMap((_, i) => [...steps.keys()].filter((j) => mutual(i, j)).map((j) => [i, j]));
}

/** By step: a label for its connected part of the graph without the step `removed`. */
function partsWithout(count, edges, removed) {
  let labels = [...Array(count).keys()];
  for (const [a, b] of edges.filter((edge) => !edge.includes(removed))) {
    const [kept, merged] = [labels[a], labels[b]];
    labels = labels.map((label) => (label === merged ? kept : label));
  }
  return labels;
}

/** Two edges are in one component if the removal of no step parts them. */
export function naiveComponents(count, edges) {
  const partings = [...Array(count).keys()].map((removed) => partsWithout(count, edges, removed));
  const components = new Map();
  for (const [a, b] of edges) {
    const name = partings.map((labels, removed) => labels[a === removed ? b : a]).join();
    components.set(name, new Set([...(components.get(name) ?? []), a, b]));
  }
  return [...components.values()].map((steps) => [...steps].sort((a, b) => a - b));
}

const optional = (prefix, kinds) =>
  fc.option(
    fc.nat(kinds - 1).map((n) => prefix + n),
    { freq: 3 },
  );

/** Few common keys and many rare ones, so that ties abound. */
export const keySets = fc
  .tuple(
    fc.constantFrom('ACTION:edit', 'ACTION:read_file', 'ACTION:other'),
    optional('CMD:', 2),
    optional('FILE_PATH:', 14),
  )
  .map((keys) => keys.filter((key) => key !== null));
