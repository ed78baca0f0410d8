import { z } from 'zod';
import type { Event } from '../../domain/event.ts';
import { runFilterSchema } from '../../domain/filter.ts';
import { Refusal } from '../../domain/refusal.ts';
import type { RunSummary } from '../../domain/run.ts';
import { stepRecordSchema } from '../../domain/run-file.ts';
import { recordOfRun } from '../../ingest/formats/run-file.ts';
import { readAlerts } from '../../store/alerts.ts';
import { listRuns, RUN_ORDERS, readRuns, runsWithAttribute } from '../../store/runs.ts';
import type { Database } from '../../store/schema.ts';
import { readVerdicts } from '../../store/segments.ts';
import { withSteps } from '../../store/stored-runs.ts';
import { withDeliveries } from './alerts.ts';
import { alertReply, pageShape, runReply, verdictReply } from './replies.ts';
import { nextOffset, pagingShape, type Route, route } from './route.ts';

async function summaryOf(db: Database, run_id: string): Promise<RunSummary> {
  const [run] = await readRuns(db, [run_id]);
  if (!run) throw new Refusal('not_found', `there is no run ${run_id}`);
  return run.summary;
}

export const runRoutes: Route[] = [
  route({
    method: 'get',
    path: '/api/runs',
    summary: 'List runs, newest or riskiest first',
    rights: ['read'],
    query: z.strictObject({
      ...runFilterSchema.shape,
      status: z.enum(['live', 'ended']).optional(),
      order: z.enum(RUN_ORDERS).default('started'),
      ...pagingShape,
    }),
    reply: z.object({ runs: z.array(runReply), ...pageShape }),
    async handle({ service, query }) {
      const { items, total } = await listRuns(service.db, query);
      return { runs: items, total, next_offset: nextOffset(query, total) };
    },
  }),
  route({
    method: 'get',
    path: '/api/runs/{id}',
    summary: 'One run with its steps, verdicts and alerts',
    rights: ['read'],
    query: z.strictObject({
      steps_from: z.coerce.number().int().min(0).default(0).describe('The first step to include in `steps`'),
      steps_limit: z.coerce.number().int().min(0).optional().describe('How many to include. By default all'),
    }),
    reply: runReply.extend({
      task_text: z.string().optional(),
      steps: z.array(stepRecordSchema.omit({ facts: true })),
      verdicts: z.array(verdictReply),
      alerts: z.array(alertReply),
      withdrawn_alerts: z.array(alertReply),
    }),
    async handle({ service: { db }, id, query }) {
      const summary = await summaryOf(db, id);
      const [run] = await withSteps(db, [summary], true);
      const { steps_from, steps_limit = Infinity } = query;
      const { task_text, steps } = recordOfRun({
        ...run!,
        steps: run!.steps.slice(steps_from, steps_from + steps_limit),
      });
      const alerts = await withDeliveries(db, await readAlerts(db, [id]));
      return {
        ...summary,
        task_text,
        steps: steps.map(({ facts: _facts, ...step }) => step),
        verdicts: await readVerdicts(db, id),
        alerts: alerts.filter(({ status }) => status === 'active'),
        withdrawn_alerts: alerts.filter(({ status }) => status === 'withdrawn'),
      };
    },
  }),
  route({
    method: 'delete',
    path: '/api/runs/{id}',
    summary: 'Delete a run, with its alerts and deliveries',
    rights: ['admin'],
    async handle({ service, id }) {
      await summaryOf(service.db, id);
      await service.stream.publish([{ kind: 'erase', run_id: id }]);
      return { deleted: 1 };
    },
  }),
  route({
    method: 'delete',
    path: '/api/runs',
    summary: "Delete all of one user's runs",
    rights: ['admin'],
    query: z.strictObject({ user: z.string().describe("The runs' `user` attribute") }),
    async handle({ service, query }) {
      const ids = await runsWithAttribute(service.db, 'user', query.user);
      if (ids.length > 0)
        await service.stream.publish(ids.map((run_id): Event => ({ kind: 'erase', run_id })));
      return { deleted: ids.length };
    },
  }),
];
