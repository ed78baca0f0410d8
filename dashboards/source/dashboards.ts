import { fleetBehaviour } from './fleet-behaviour.ts';
import { serviceHealth } from './service-health.ts';
import { trapExposure } from './trap-exposure.ts';

/** By file name. */
export const DASHBOARDS = {
  'trap-exposure.json': trapExposure,
  'fleet-behaviour.json': fleetBehaviour,
  'service-health.json': serviceHealth,
};
