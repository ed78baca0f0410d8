import type { AgentName } from '../agent-folders.ts';
import type { SettingsFile } from './change.ts';
import { codexConfig } from './codex-config.ts';
import { hookCommand, type Setup, scriptCommand } from './commands.ts';
import { jsonSettings, type Setting } from './json-settings.ts';
import type { JsonText } from './json-text.ts';
import { openCodePlugin } from './opencode-plugin.ts';

export interface Connector {
  files(setup: Setup): SettingsFile[];
  /** What is left for the user to do. */
  todo(setup: Setup, managed: boolean): string[];
}

/** The hook keeps its own, much shorter deadline. This is for a machine that has stalled. */
const HOOK_TIMEOUT_S = 3;

const EXPORTER_VARIABLE = /^OTEL_(?:EXPORTER_OTLP_|(?:LOGS|METRICS|TRACES)_EXPORTER$)/;

function variableIn(setup: Setup, pattern: RegExp): string | undefined {
  const name = Object.keys(setup.environment).find((key) => pattern.test(key) && setup.environment[key]);
  return name && `your environment (${name})`;
}

/** These agents' exporters take a header only from this variable, or as a literal in their settings. */
function exportHeaders({ token_variable }: Setup): string[] {
  const line = `export OTEL_EXPORTER_OTLP_HEADERS="Authorization=Bearer $${token_variable}"`;
  return token_variable ? [`Its telemetry needs the token too: ${line}`] : [];
}

function claudeCodeSettings(setup: Setup): SettingsFile {
  const env = {
    OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: `${setup.url}/v1/logs`,
    CLAUDE_CODE_ENABLE_TELEMETRY: '1',
    OTEL_LOGS_EXPORTER: 'otlp',
    OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: 'http/protobuf',
    OTEL_LOG_TOOL_DETAILS: '1',
  };
  const settings = Object.entries(env).map(([name, value]): Setting => [['env', name], value]);
  const { token_variable } = setup;
  if (token_variable) {
    settings.push([['otelHeadersHelper'], scriptCommand(setup, 'headers.js', token_variable)]);
  }
  // Beside another exporter, ours would get its credentials, and it would get the tools' arguments.
  const foreign = (json: JsonText): string | undefined => {
    const own = Object.keys(Object(json.get(['env']))).find((name) => EXPORTER_VARIABLE.test(name));
    const key = own ? `env.${own}` : json.get(['otelHeadersHelper']) && 'otelHeadersHelper';
    return key ? `settings.json (${key})` : variableIn(setup, EXPORTER_VARIABLE);
  };
  return jsonSettings({
    name: 'settings.json',
    managed: '/etc/claude-code/managed-settings.json',
    events: ['UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure', 'PostToolBatch', 'SessionEnd'],
    hook: { type: 'command', command: hookCommand(setup, 'claude-code'), timeout: HOOK_TIMEOUT_S },
    telemetry: { settings, foreign },
  });
}

function codexHooks(setup: Setup): SettingsFile {
  return jsonSettings({
    name: 'hooks.json',
    managed: '/etc/codex/hooks.json',
    events: ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'SessionEnd'],
    hook: { type: 'command', command: hookCommand(setup, 'codex'), timeout: HOOK_TIMEOUT_S },
  });
}

function geminiSettings(setup: Setup): SettingsFile {
  const telemetry = { otlpEndpoint: setup.url, otlpProtocol: 'http', target: 'local', enabled: true };
  const foreign = (json: JsonText): string | undefined => {
    const key = ['otlpEndpoint', 'outfile', 'enabled'].find((name) => json.get(['telemetry', name]));
    const variable = /^(?:GEMINI_TELEMETRY_|OTEL_EXPORTER_OTLP_ENDPOINT$)/;
    return key ? `settings.json (telemetry.${key})` : variableIn(setup, variable);
  };
  return jsonSettings({
    name: 'settings.json',
    managed: '/etc/gemini-cli/settings.json',
    events: ['BeforeAgent', 'AfterTool', 'SessionEnd'],
    hook: { type: 'command', command: hookCommand(setup, 'gemini-cli'), timeout: HOOK_TIMEOUT_S * 1000 },
    telemetry: {
      settings: Object.entries(telemetry).map(([name, value]) => [['telemetry', name], value]),
      foreign,
    },
  });
}

const TRUST = 'Codex silently skips hooks that you have not trusted: start it, type /hooks and trust them.';

export const CONNECTORS: Readonly<Record<AgentName, Connector>> = {
  'claude-code': { files: (setup) => [claudeCodeSettings(setup)], todo: () => [] },
  codex: {
    files: (setup) => [codexConfig(setup.url), codexHooks(setup)],
    todo: (setup, managed) => [...(managed ? [] : [TRUST]), ...exportHeaders(setup)],
  },
  'gemini-cli': { files: (setup) => [geminiSettings(setup)], todo: exportHeaders },
  opencode: { files: (setup) => [openCodePlugin(setup)], todo: () => [] },
};
