import { between } from './fields.ts';
import type { Format, Reader } from './format.ts';
import { derivedId, Transcript, taskInPath } from './transcript.ts';

const SCAFFOLD = 'agentless';
const RECORD = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} - [A-Z]+ - /;
const OPENING = /^(?:Processing bug|=+ (?:localize|repairing)) (\S+)/;

/** The records that are counted, by the attribute that holds their count. */
const COUNTED = {
  attempts: 'Processing bug',
  prompts: 'prompting with message',
  api_requests: 'Creating API request',
  api_responses: 'API response',
};

function messageIn(line: unknown): string | undefined {
  const heading = typeof line === 'string' ? RECORD.exec(line) : null;
  return heading?.input.slice(heading[0].length);
}

function tokensIn(response: string, name: RegExp): number | undefined {
  const tokens = name.exec(response.slice(response.lastIndexOf('usage=')))?.[1];
  return tokens === undefined ? undefined : Number(tokens);
}

function openLog(path: string): Reader {
  const transcript = new Transcript();
  const messages: string[] = [];
  let opening: unknown;
  return {
    take(line) {
      const message = messageIn(line);
      if (message === undefined) return [];
      opening ??= String(line).trim();
      messages.push(message.slice(0, 200));
      if (message.startsWith(COUNTED.api_responses)) {
        const tokens_in = tokensIn(message, /\b(?:prompt|input)_tokens=(\d+)/);
        const tokens_out = tokensIn(message, /\b(?:completion|output)_tokens=(\d+)/);
        transcript.reply([], { tokens_in, tokens_out });
      }
      return [];
    },
    finish() {
      const counts = Object.entries(COUNTED).map(([attribute, start]) => [
        attribute,
        String(messages.filter((message) => message.startsWith(start)).length),
      ]);
      const heading = {
        run_id: derivedId(SCAFFOLD, opening),
        task_id: messages.map((message) => OPENING.exec(message)?.[1]).find(Boolean) ?? taskInPath(path),
        scaffold: SCAFFOLD,
        model: messages.map((message) => between(message, 'a decoder model: ', ' ')).find(Boolean),
        attributes: Object.fromEntries(counts),
      };
      return [transcript.record(heading)];
    },
  };
}

/** Agentless asks a model fixed questions and calls no tools, so its runs have no steps. */
export const agentless: Format = {
  name: SCAFFOLD,
  plain: true,
  recognises: (line) => OPENING.test(messageIn(line) ?? ''),
  open: openLog,
};
