/** A repository's path without its host: `acme/shop` from that name and from its HTTPS or SSH address. */
export function repositoryName(repository: string): string {
  return repository.replace(/^[a-z+]+:\/\/[^/]*\/|^[^/:]+:/i, '').replace(/(?:\.git)?\/?$/, '');
}

/** CI, git and telemetry each spell a repository their own way, and some leave out its host or owner. */
export function isSameRepository(one: string, other: string): boolean {
  const [a, b] = [one, other].map((name) => `/${repositoryName(name.toLowerCase())}`) as [string, string];
  return a.endsWith(b) || b.endsWith(a);
}
