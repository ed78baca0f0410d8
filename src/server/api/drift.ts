import { compileDriftRule } from '../../models/drift/settings.ts';
import { type DriftOutlook, listOutlooks } from '../../store/drift.ts';
import { type Route, route } from './route.ts';

export interface DriftStatus {
  readonly agents: readonly (Omit<DriftOutlook, 'state'> & {
    readonly state: DriftOutlook['state'] | 'off';
  })[];
}

export const driftRoutes: Route[] = [
  route({
    method: 'get',
    path: '/api/drift',
    summary: 'How near each agent is to a drift alert',
    rights: ['read'],
    async handle({ service: { db, config } }): Promise<DriftStatus> {
      const rule = compileDriftRule(config.rules.drift);
      const isOff = (agent: string): boolean => !rule.settingsFor({ agent, attributes: {} }).enabled;
      const outlooks = await listOutlooks(db);
      return {
        agents: outlooks.map((outlook) => (isOff(outlook.agent) ? { ...outlook, state: 'off' } : outlook)),
      };
    },
  }),
];
