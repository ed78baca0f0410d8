// Bundles src/console/ into dist/console/, with the licences of the libraries and fonts that it holds.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const OUT = 'dist/console';

const { metafile } = await build({
  entryPoints: { console: 'src/console/main.tsx' },
  outdir: OUT,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  loader: { '.woff2': 'file' },
  assetNames: '[name]',
  legalComments: 'none',
  banner: { js: '/*! Third-party licences: licenses.txt */' },
  metafile: true,
});

function noticeOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} is bundled into the console, but has no licence file`);
  return `${name} ${version}\n\n${readFileSync(join(folder, licence), 'utf8').trim()}\n`;
}

const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const packages = new Set(bundled.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
writeFileSync(
  join(OUT, 'licenses.txt'),
  [...packages]
    .sort()
    .map(noticeOf)
    .join(`\n${'-'.repeat(80)}\n\n`),
);
for (const file of ['index.html', 'icon.svg']) copyFileSync(join('src/console', file), join(OUT, file));
