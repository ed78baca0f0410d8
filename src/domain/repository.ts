/** A repository's path without its host: `acme/shop` from that name and from its HTTPS or SSH address. */
function pathOf(repository: string): string {
  return repository
    .toLowerCase()
    .replace(/^[a-z+]+:\/\/[^/]*\/|^[^/:]+:/, '')
    .replace(/(?:\.git)?\/?$/, '');
}

/** CI, git and telemetry each spell a repository their own way, and some leave out its host or owner. */
export function isSameRepository(one: string, other: string): boolean {
  const [a, b] = [`/${pathOf(one)}`, `/${pathOf(other)}`];
  return a.endsWith(b) || b.endsWith(a);
}
