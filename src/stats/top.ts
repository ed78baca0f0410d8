/** The places of the largest values, largest first. Ties go to the earlier place. */
export function topIndices(values: ArrayLike<number>, count: number): number[] {
  const top: number[] = [];
  for (let i = 0; i < values.length; i++) {
    let at = top.length;
    while (at > 0 && values[top[at - 1]!]! < values[i]!) at--;
    if (at >= count) continue;
    for (let last = Math.min(top.length, count - 1); last > at; last--) top[last] = top[last - 1]!;
    top[at] = i;
  }
  return top;
}
