import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type Context, Hono } from 'hono';
import { etag } from 'hono/etag';
import { getMimeType } from 'hono/utils/mime';

const ROOT = dirname(createRequire(import.meta.url).resolve('#package/package.json'));
const FOLDER = join(ROOT, 'dist', 'console');

/** The page may load only its own files and talk only to its own service, whatever agents wrote. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

async function sendFile(c: Context, name: string): Promise<Response> {
  const bytes = await readFile(join(FOLDER, name)).catch(() => undefined);
  if (!bytes) return c.notFound();
  return c.body(new Uint8Array(bytes), 200, {
    'Content-Type': getMimeType(name) ?? 'application/octet-stream',
    'Content-Security-Policy': POLICY,
    'Referrer-Policy': 'no-referrer',
    'Cache-Control': 'no-cache',
  });
}

/** The console's files hold no data, so they need no token: the page asks for one itself. */
export function consoleRoutes(): Hono {
  return new Hono()
    .get('/', etag(), (c) => sendFile(c, 'index.html'))
    .get('/console/:file{[\\w-]+\\.\\w+}', etag(), (c) => sendFile(c, c.req.param('file')));
}
