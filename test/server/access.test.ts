import { once } from 'node:events';
import { get } from 'node:http';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { clientOf, startService } from '../support/service.ts';
import { edit } from '../support/steps.ts';

const tokens = { ingest: 'for-agents', read: 'for-readers', admin: 'for-operators' };

/** 101 if the feed opens, else the refusal's status. */
function feedStatus(url, protocols, options) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/live`, protocols, options);
  return new Promise((resolve) => {
    socket
      .on('open', () => resolve(101))
      .on('unexpected-response', (_, response) => resolve(response.statusCode));
    socket.on('error', () => {});
  }).finally(() => socket.terminate());
}

async function statusOf(url, headers) {
  const [response] = await once(get(url, { headers }), 'response');
  return response.resume().statusCode;
}

test('an address other than loopback needs a token', async () => {
  await expect(startService({ host: '0.0.0.0' })).rejects.toThrow('needs a token');
});

test('each token opens its own routes only', async () => {
  const { url } = await startService({ tokens });
  const requests = [
    ['POST', '/api/runs/r/steps', edit(0)],
    ['POST', '/v1/traces', {}],
    ['POST', '/hooks/claude-code', { session_id: 's', hook_event_name: 'SessionStart' }],
    ['GET', '/api/runs'],
    ['GET', '/metrics'],
    ['GET', '/api/webhooks/secret'],
    ['GET', '/healthz'],
  ];
  const statuses = (token) =>
    Promise.all(requests.map(async (request) => (await clientOf(url, token).send(...request)).status));
  expect(await statuses(undefined)).toEqual([401, 401, 401, 401, 401, 401, 200]);
  expect(await statuses('wrong')).toEqual([401, 401, 401, 401, 401, 401, 200]);
  expect(await statuses(tokens.ingest)).toEqual([200, 200, 200, 403, 403, 403, 200]);
  expect(await statuses(tokens.read)).toEqual([403, 403, 403, 200, 200, 403, 200]);
  expect(await statuses(tokens.admin)).toEqual([200, 200, 200, 200, 200, 200, 200]);
});

test('no route that the API describes answers without a token, but for the probes', async () => {
  const { url } = await startService({ tokens });
  const anonymous = clientOf(url);
  const open = [];
  for (const [path, operations] of Object.entries((await anonymous.get('/openapi.json')).paths)) {
    if (path === '/api/live') continue;
    for (const method of Object.keys(operations)) {
      const { status } = await anonymous.send(method.toUpperCase(), path.replace(/{\w+}/, 'x'));
      if (status !== 401) open.push(path);
    }
  }
  expect(open).toEqual(['/healthz', '/readyz']);
});

test('the feed takes the read token as a header or as a subprotocol', async () => {
  const { url } = await startService({ tokens });
  const bearer = (token) => ({ headers: { authorization: `Bearer ${token}` } });
  expect(await feedStatus(url, [], {})).toBe(401);
  expect(await feedStatus(url, [], bearer(tokens.ingest))).toBe(403);
  expect(await feedStatus(url, [], bearer(tokens.read))).toBe(101);
  expect(
    await feedStatus(url, ['trapline', `bearer.${Buffer.from(tokens.read).toString('base64url')}`], {}),
  ).toBe(101);
});

test('a page on another origin can neither read nor write', async () => {
  const service = await startService();
  const { url } = service;
  for (const origin of ['https://elsewhere.example', 'http://127.0.0.1:1', 'null']) {
    const post = await fetch(`${url}/api/runs/r/steps`, {
      method: 'POST',
      headers: { origin },
      body: JSON.stringify(edit(0)),
    });
    expect(post.status).toBe(403);
    expect(await feedStatus(url, [], { origin })).toBe(403);
  }
  expect(await statusOf(`${url}/api/runs`, { host: 'rebound.example' })).toBe(403);
  expect(await statusOf(`${url}/api/runs`, { origin: url })).toBe(200);
  expect((await service.get('/api/runs')).total).toBe(0);
});
