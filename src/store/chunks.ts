const LARGEST = 256;

/**
 * Splits rows or ids among statements. Sizes are powers of two, so that few distinct statements need
 * preparing and none nears a database's limit on parameters.
 */
export function* chunks<T>(items: readonly T[]): Generator<T[]> {
  for (let start = 0; start < items.length; ) {
    const size = Math.min(LARGEST, 2 ** Math.floor(Math.log2(items.length - start)));
    yield items.slice(start, start + size);
    start += size;
  }
}

/** Runs a query for each chunk of `ids`, and joins the rows. */
export async function selectByChunks<T, Row>(
  ids: readonly T[],
  query: (ids: T[]) => { execute(): Promise<Row[]> },
): Promise<Row[]> {
  const parts: Row[][] = [];
  for (const chunk of chunks(ids)) parts.push(await query(chunk).execute());
  return parts.flat();
}
