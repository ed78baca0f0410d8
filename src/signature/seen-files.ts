import { smallHashOf } from './digest.ts';
import { baseName, conceal, tailOf } from './paths.ts';

/** The files that a run has seen. */
export interface SeenFiles {
  /** One mark for each file, the latest last. */
  seen: number[];
  /** The first workspace that a call suggested. */
  workspace?: string;
}

const FILES_REMEMBERED = 128;

/** The last two components of the path within the workspace. */
export function keyPathOf({ workspace }: SeenFiles, path: string): string {
  const tail = tailOf(path);
  if (workspace === undefined || !path.startsWith('/') || !tail.startsWith(tailOf(workspace))) return tail;
  const name = baseName(path);
  return conceal(path) === conceal(workspace) + name ? name : tail;
}

/** A file in one small integer: 22 bits for its key, 7 for the folders above, 1 for being absolute. */
function markOf(files: SeenFiles, path: string): number {
  const key = smallHashOf(keyPathOf(files, path)) & ~0xff;
  const above = smallHashOf(conceal(path)) & 0xfe;
  return key | above | (path.startsWith('/') ? 1 : 0);
}

/** An absolute and a relative path can be compared only by their keys. */
function isSameFile(a: number, b: number): boolean {
  return a === b || (a >> 8 === b >> 8 && (a & 1) !== (b & 1));
}

function placeOf({ seen }: SeenFiles, mark: number): number {
  return seen.findLastIndex((other) => isSameFile(mark, other));
}

export function hasSeen(files: SeenFiles, path: string): boolean {
  return placeOf(files, markOf(files, path)) >= 0;
}

/** Notes whether the file exists. */
export function noteFile(files: SeenFiles, path: string, exists: boolean): void {
  const mark = markOf(files, path);
  const place = placeOf(files, mark);
  if (place >= 0) files.seen.splice(place, 1);
  if (exists && files.seen.push(mark) > FILES_REMEMBERED) files.seen.shift();
}
