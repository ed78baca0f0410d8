import { VERSION } from '../../service/version.ts';
import { tallyAgents } from '../../store/runs.ts';
import { type Route, route } from './route.ts';

export const statusRoutes: Route[] = [
  route({
    method: 'get',
    path: '/api/status',
    summary: 'What has arrived: runs by agent, and what became of telemetry',
    rights: ['read'],
    async handle({ service }) {
      const { id, starter } = await service.models.current();
      return {
        version: VERSION,
        content: service.config.content,
        recovery: service.config.recovery.mode,
        model: { id, starter, pinned: (await service.models.choice())?.pinned ?? false },
        webhooks: service.webhooks.names,
        agents: await tallyAgents(service.db),
        remarks: await service.remarks.list(),
      };
    },
  }),
];
