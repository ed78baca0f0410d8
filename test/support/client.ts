import { resolve } from 'node:path';

export const CLI = resolve(import.meta.dirname, '../../dist/src/cli/main.js');

/** Calls to a service's API. They throw unless the reply is a success. */
export function clientOf(url, token = undefined) {
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const send = (method, path, body = undefined) =>
    fetch(url + path, { method, headers, body: JSON.stringify(body) });
  const call = async (method, path, body = undefined) => {
    const response = await send(method, path, body);
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  };
  return {
    url,
    send,
    call,
    get: (path) => call('GET', path),
    post: (path, body = {}) => call('POST', path, body),
    run: (id) => call('GET', `/api/runs/${encodeURIComponent(id)}`),
    step: (id, step) => call('POST', `/api/runs/${encodeURIComponent(id)}/steps`, step),
    /** The sum of a metric's series, or of those whose labels include `labels`. */
    async metric(name, labels = '') {
      const lines = (await (await send('GET', '/metrics')).text()).split('\n');
      const series = lines.filter((line) => line.split(/[{ ]/)[0] === name && line.includes(labels));
      return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    },
  };
}
