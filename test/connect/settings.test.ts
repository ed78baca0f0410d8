import fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { CONNECTORS } from '../../src/cli/connect/agents.ts';
import { emptyReceipt } from '../../src/cli/connect/plan.ts';

const SETUP = { url: 'http://127.0.0.1:1', node: 'node', package: '/opt/my tools', environment: {} };

/** One settings file, with the receipt that goes with it. */
function fileOf(agent, index = 0) {
  const receipt = emptyReceipt();
  const file = (setup) => CONNECTORS[agent].files({ ...SETUP, ...setup })[index];
  return {
    connect: (text, setup = {}) => file(setup).connect(text, receipt, 'the file'),
    undo: (text) => file({}).undo(text, receipt, 'the file'),
  };
}

const THEIR_HOOK = { matcher: 'Edit', hooks: [{ type: 'command', command: 'format' }] };

describe('JSON settings', () => {
  const settings = fc.record(
    {
      env: fc.constantFrom({}, { A: '1' }, { CLAUDE_CODE_ENABLE_TELEMETRY: '0' }),
      hooks: fc.constantFrom({}, { PostToolUse: [] }, { PostToolUse: [THEIR_HOOK], Stop: [THEIR_HOOK] }),
      other: fc.jsonValue({ maxDepth: 2 }),
    },
    { requiredKeys: [] },
  );
  const habits = fc.subarray([
    (text) => text.replace(/([^[{\s])\n(\s*[}\]])/g, '$1,\n$2'),
    (text) => text.replaceAll('\n', ' // why, "so" }\n'),
    (text) => `/* mine */\n${text}\n`,
    (text) => text.replaceAll('\n', '\r\n'),
  ]);

  test('however a file is laid out, connect is idempotent and undo restores every byte', () => {
    const property = fc.property(
      settings,
      fc.constantFrom(0, 2, 4, '\t'),
      habits,
      (data, indent, applied) => {
        const text = applied.reduce((so_far, habit) => habit(so_far), JSON.stringify(data, null, indent));
        const file = fileOf('claude-code');

        const connected = file.connect(text).text;

        const { env, hooks, other } = parseJsonc(connected);
        expect(env).toMatchObject({ ...data.env, CLAUDE_CODE_ENABLE_TELEMETRY: '1' });
        expect(hooks.PostToolUse.slice(0, -1)).toEqual(data.hooks?.PostToolUse ?? []);
        expect(other).toEqual(parseJsonc(text).other);
        expect(file.connect(connected)).toMatchObject({ text: connected, changes: [] });
        expect(file.undo(connected).text).toBe(text);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test("undo keeps the user's later edits", () => {
    const file = fileOf('claude-code');
    const edited = JSON.parse(file.connect('').text);
    edited.env.OTEL_LOG_TOOL_DETAILS = '0';
    edited.hooks.PostToolUse[0].hooks.push(...THEIR_HOOK.hooks);
    edited.hooks.SessionEnd.unshift(THEIR_HOOK);

    expect(JSON.parse(file.undo(JSON.stringify(edited)).text)).toEqual({
      env: { OTEL_LOG_TOOL_DETAILS: '0' },
      hooks: { PostToolUse: [{ hooks: THEIR_HOOK.hooks }], SessionEnd: [THEIR_HOOK] },
    });
  });

  test('a new address replaces the old, and undo still goes back to the start', () => {
    const file = fileOf('gemini-cli');
    const text = '{ "telemetry": { "enabled": false } }';
    const moved = file.connect(file.connect(text).text, { url: 'http://127.0.0.1:2' }).text;
    expect(moved).not.toContain(SETUP.url);
    expect(JSON.parse(moved).hooks.AfterTool).toHaveLength(1);
    expect(file.undo(moved).text).toBe(text);
  });

  test.for([
    ['claude-code', { env: { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://theirs' } }, {}],
    ['claude-code', { env: { OTEL_LOGS_EXPORTER: 'otlp' } }, {}],
    ['claude-code', {}, { OTEL_EXPORTER_OTLP_HEADERS: 'key=theirs' }],
    ['gemini-cli', { telemetry: { enabled: true, target: 'gcp' } }, {}],
  ])('%s keeps its own telemetry: %j %j', ([agent, data, environment]) => {
    const { text, notes } = fileOf(agent).connect(JSON.stringify(data), { environment });
    expect(JSON.parse(text)).toEqual({ ...data, hooks: expect.any(Object) });
    expect(notes).toEqual([expect.stringContaining('left alone')]);
  });

  test('of two equal keys the one that counts is edited', () => {
    const { text } = fileOf('codex', 1).connect('{"hooks": {}, "hooks": {"Stop": []}}');
    expect(Object.keys(JSON.parse(text).hooks)).toEqual(expect.arrayContaining(['Stop', 'PostToolUse']));
  });

  test.for(['{"a": 1', '[]', '{"hooks": []}', '{"hooks": {"SessionEnd": {}}}'])('%s is refused', (text) => {
    expect(() => fileOf('claude-code').connect(text)).toThrow(/^the file: .*nothing was changed/);
  });
});

describe("Codex's config.toml", () => {
  test.for([
    '',
    'model = "x"',
    '# Mine\nmodel = "x"   # why\n',
    '[otel]\r\nenvironment = "dev"\r\n\r\n[tui]\r\nanimations = false\r\n',
    '[otel]\nexporter = "none" # default\n\n[otel.tool_result]\nmax_bytes = 10\n\n',
    'otel.environment = "dev"\nprompt = """\n[otel]\n"""\n',
  ])('%j gains an exporter, and loses it again', (text) => {
    const file = fileOf('codex');
    const connected = file.connect(text).text;
    expect(parseToml(connected).otel.exporter['otlp-http'].endpoint).toBe(`${SETUP.url}/v1/logs`);
    expect(file.connect(connected).changes).toEqual([]);
    expect(file.undo(connected).text).toBe(text);
  });

  test.for([
    '[otel]\nexporter = { otlp-grpc = { endpoint = "http://theirs" } }\n',
    'otel = { environment = "x" }\n',
  ])('%j is left alone', (text) =>
    expect(fileOf('codex').connect(text)).toMatchObject({ text, changes: [] }),
  );

  test('undo keeps later tables, and one of ours that the user has added to', () => {
    const file = fileOf('codex');
    const edited = `${file.connect('').text}mine = 1\n\n# Trusted\n[projects.a]\ntrust_level = "trusted"\n`;
    const { text, notes } = file.undo(edited);
    expect(parseToml(text)).toEqual({
      otel: { tool_result: { max_bytes: 65_536, mine: 1 } },
      projects: { a: { trust_level: 'trusted' } },
    });
    expect(notes).toHaveLength(1);
  });
});
