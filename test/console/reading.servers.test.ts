import { freshDatabase } from '../servers/shared.ts';
import { testReading } from './reading.ts';

testReading(async () => ({ database: await freshDatabase() }));
