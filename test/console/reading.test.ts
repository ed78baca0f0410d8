import { scratch } from '../support/service.ts';
import { testReading } from './reading.ts';

testReading(() => ({ data: scratch() }));
