import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readConfig } from '../../src/cli/config-file.ts';
import { folderOf } from '../ingest/formats/files.ts';

const read = (text) => readConfig(join(folderOf({ 'a.yaml': text }), 'a.yaml'));
const CLEAN = 'content: none\nruns:\n  idle_seconds: 30\nrules:\n  loop:\n    enabled: false\n';

test.each([
  `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`,
  CLEAN.replaceAll('\n', '\r'),
  `\`\`\`yaml\n${CLEAN.replaceAll(' ', '\u00a0')}\`\`\`\n`,
  CLEAN.replace('none', 'None').replace('30', '"30"').replace('false', 'no'),
  `${CLEAN}webhooks:\n  # - url: http://localhost/\nkafka:\n`,
])('a configuration reads the same as people save it: %j', async (text) => {
  expect(await read(text)).toEqual(await read(CLEAN));
});

test('a setting left empty is refused, not given its default', async () => {
  await expect(read('content:\n')).rejects.toThrow('content');
});

test('a syntax error names its line, and does not quote it', async () => {
  await expect(read('webhooks:\n\t- secret: hunter2\n')).rejects.toThrow(/Tabs .* line 2, column 1$/);
});
