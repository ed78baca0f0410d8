import { onTestFinished } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { freshDatabase } from '../servers/shared.ts';
import { deliverySuite } from './delivery-suite.ts';

deliverySuite(async () => {
  const db = await openStore({ database: await freshDatabase() });
  onTestFinished(() => db.destroy());
  return db;
});
