import { lstat, rename, rm } from 'node:fs/promises';

/** A file that exists is replaced only once the new one is whole. A link, pipe or device is written through. */
export async function replaceFile(path: string, write: (to: string) => Promise<void>): Promise<void> {
  const existing = await lstat(path).catch(() => undefined);
  if (existing && !existing.isFile()) return write(path);
  const draft = `${path}.${process.pid}.tmp`;
  try {
    await write(draft);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
