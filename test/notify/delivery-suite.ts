import { expect, test } from 'vitest';
import { countDeliveries, deliveriesOfAlerts, listFailures, retryFailures } from '../../src/store/outbox.ts';
import { anAlert, total } from './samples.ts';
import { QUICK, soon, startReceiver, startWebhooks } from './webhook-rig.ts';

const alerts = (count) => Array.from({ length: count }, () => anAlert());
const messageIds = (requests) => new Set(requests.map(({ headers }) => headers['webhook-id']));

/** What must hold on every database. */
export function deliverySuite(openDatabase) {
  const stateOf = async (db, { id }) => (await deliveriesOfAlerts(db, [id])).get(id)[0];

  test('a failed delivery is tried again under the same id until it arrives', async () => {
    const db = await openDatabase();
    const receiver = await startReceiver((nth) => (nth < 3 ? 503 : 204));
    const { raise, metrics } = startWebhooks(db, [{ url: receiver.url, retry: QUICK }]);
    const alert = anAlert();

    await raise(alert);
    await soon(() => stateOf(db, alert)).toMatchObject({ state: 'delivered', attempts: 3, error: null });

    expect(receiver.requests).toHaveLength(3);
    expect(messageIds(receiver.requests).size).toBe(1);
    expect(total(await metrics.render(), 'trapline_webhook_deliveries_total', { result: 'retrying' })).toBe(
      2,
    );
  });

  test('a delivery that is given up on is listed, and can be retried', async () => {
    const db = await openDatabase();
    const receiver = await startReceiver(() => 500);
    const webhooks = startWebhooks(db, [
      { name: 'ops', url: receiver.url, retry: { ...QUICK, attempts: 2 } },
    ]);
    const [first, second] = alerts(2);

    await webhooks.raise(first, second);
    await soon(async () => total(await webhooks.metrics.render(), 'trapline_outbox_failed')).toBe(2);
    expect(await listFailures(db, { alert_id: first.id })).toMatchObject([
      { webhook: 'ops', state: 'failed', attempts: 2, error: 'HTTP 500' },
    ]);

    receiver.answer = () => 200;
    expect(await retryFailures(db, { webhook: 'elsewhere' })).toBe(0);
    expect(await retryFailures(db, { alert_id: first.id })).toBe(1);
    await soon(() => listFailures(db)).toMatchObject([{ alert_id: second.id }]);
    expect(await stateOf(db, first)).toMatchObject({ state: 'delivered' });
  });

  test('what one process left unsent, the next one sends', async () => {
    const db = await openDatabase();
    const receiver = await startReceiver(() => 502);
    const config = [{ url: receiver.url, retry: QUICK }];
    const before = startWebhooks(db, config);
    const alert = anAlert();
    await before.raise(alert);
    await before.close();

    receiver.answer = () => 200;
    startWebhooks(db, config);

    await soon(() => stateOf(db, alert)).toMatchObject({ state: 'delivered' });
    expect(receiver.requests.length).toBeGreaterThan(1);
    expect(messageIds(receiver.requests).size).toBe(1);
  });

  test('a burst arrives whole, each alert once, even if it is queued twice', async () => {
    const db = await openDatabase();
    const receiver = await startReceiver();
    const { raise, names } = startWebhooks(db, [{ url: receiver.url }]);
    const burst = alerts(500);

    await raise(...burst);
    await raise(...burst);
    await soon(() => countDeliveries(db, 'delivered', names)).toBe(500);

    expect(receiver.requests.map(({ json }) => json.data.id).sort()).toEqual(
      burst.map(({ id }) => id).sort(),
    );
  });

  test('past the rate cap alerts arrive as digests, which keep their id on a retry', async () => {
    const db = await openDatabase();
    const receiver = await startReceiver((nth) => (nth === 4 ? 500 : 200));
    const rate_cap = { alerts: 3, seconds: 0.5 };
    const { raise, names } = startWebhooks(db, [{ url: receiver.url, rate_cap, retry: QUICK }]);
    const burst = alerts(133);

    await raise(...burst);
    await soon(() => countDeliveries(db, 'delivered', names)).toBe(133);

    const [singles, [refused, ...digests]] = [receiver.requests.slice(0, 3), receiver.requests.slice(3)];
    expect(singles.map(({ json }) => json.type)).toEqual(Array(3).fill('alert.raised'));
    expect(digests.map(({ json }) => json.data.by_rule.edit_streak).sort()).toEqual([100, 30]);
    expect(digests.at(-1).headers['webhook-id']).toBe(refused.headers['webhook-id']);
    expect(digests.at(-1).body).toBe(refused.body);
    const arrived = [
      ...singles.map(({ json }) => json.data),
      ...digests.flatMap(({ json }) => json.data.alerts),
    ];
    expect(new Set(arrived.map(({ id }) => id)).size).toBe(133);

    await raise(anAlert());
    await soon(() => receiver.requests.at(-1).json.type).toBe('alert.raised');
  });

  test('of two processes only one sends, and the other takes over when it stops', async () => {
    const db = await openDatabase();
    const receiver = await startReceiver((nth) => nth > 1 && 200);
    const config = [{ url: receiver.url, timeout_seconds: 600 }];
    const senders = () => receiver.requests.map(({ json }) => new URL(json.data.url).hostname);
    const first = startWebhooks(db, config, { shared: true, publicUrl: 'http://first.test' });
    const unanswered = anAlert();
    await first.raise(unanswered);
    await soon(senders).toHaveLength(1);

    const second = startWebhooks(db, config, { shared: true, publicUrl: 'http://second.test' });
    await second.raise(...alerts(20));
    await soon(senders).toEqual(Array(21).fill('first.test'));

    await first.close();
    await soon(() => senders().slice(21)).toEqual(['second.test']);
    expect(receiver.requests[21].json.data.id).toBe(unanswered.id);
    await soon(() => db.selectFrom('leases').selectAll().execute()).toEqual([]);
  });
}
