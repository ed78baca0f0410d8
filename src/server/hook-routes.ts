import { Hono } from 'hono';
import { hookReply, readHook } from '../ingest/dialects/hooks.ts';
import type { Gateway } from '../service/gateway.ts';
import { readJson } from './body.ts';

/** The agent stands still meanwhile. Advice that comes later goes out with its next call. */
const DEADLINE_MS = 200;

export function hookRoutes(gateway: Gateway): Hono {
  return new Hono().post('/hooks/:agent', async (c) => {
    const reading = readHook(c.req.param('agent'), await readJson(c), c.req.query());
    const { run_id, events, remarks, delivers } = reading;
    if (!delivers) {
      await gateway.accept(events, remarks);
      return c.json({});
    }
    const reply = await gateway.ask(
      events,
      { run_id, deadline_ms: DEADLINE_MS, takes_advice: true },
      remarks,
    );
    return c.json(hookReply(reading.event, reply?.advice?.note));
  });
}
