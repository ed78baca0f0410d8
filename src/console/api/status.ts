import { signal } from '@preact/signals';
import type { Status } from '../../server/api/status.ts';

/** The latest `GET /api/status`, which the shell keeps fresh. Absent at first. */
export const status = signal<Status | undefined>(undefined);
