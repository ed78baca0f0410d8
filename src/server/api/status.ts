import type { Config } from '../../config/config.ts';
import { VERSION } from '../../service/version.ts';
import type { StoredRemark } from '../../store/remarks.ts';
import type { AgentTally } from '../../store/runs.ts';
import { type Route, route } from './route.ts';

export interface Status {
  readonly version: string;
  readonly content: Config['content'];
  readonly recovery: Config['recovery']['mode'];
  readonly model: { readonly id: string; readonly starter: boolean; readonly pinned: boolean };
  readonly webhooks: readonly string[];
  readonly agents: readonly AgentTally[];
  readonly remarks: readonly StoredRemark[];
}

export const statusRoutes: Route[] = [
  route({
    method: 'get',
    path: '/api/status',
    summary: 'What has arrived: runs by agent, and what became of telemetry',
    rights: ['read'],
    async handle({ service }): Promise<Status> {
      const { id, starter } = await service.models.current();
      return {
        version: VERSION,
        content: service.config.content,
        recovery: service.config.recovery.mode,
        model: { id, starter, pinned: (await service.models.choice())?.pinned ?? false },
        webhooks: service.webhooks.names,
        agents: await service.lookups.find('agents', undefined),
        remarks: await service.remarks.list(),
      };
    },
  }),
];
