import { asText } from '../../domain/run-file.ts';
import type { OtlpRecord } from '../otlp/record.ts';
import type { MappedCall } from './dialect.ts';
import {
  asFlag,
  asInteger,
  asList,
  asObject,
  asString,
  decoded,
  type JsonObject,
  valueAt,
} from './values.ts';

export type ToolResult = Omit<MappedCall, 'tool' | 'args'>;

/** Every note that Trapline gives an agent starts so. */
export const NOTE_MARK = '[Trapline]';

/** Some agents export a tool's output with our note appended, which would make equal results differ. */
export function withoutNote(output: string): string {
  const start = output.lastIndexOf(`\n\n${NOTE_MARK}`);
  return start < 0 ? output : output.slice(0, start);
}

/** The text of content blocks, as the Model Context Protocol and model APIs write them. */
function textOfBlocks(blocks: unknown): string | undefined {
  const texts = asList(blocks).map((block) => asString(valueAt(block, 'text')));
  return texts.some((text) => text !== undefined) ? texts.filter(Boolean).join('\n') : undefined;
}

function textOfResult(result: JsonObject): string | undefined {
  const streams = [result.stdout, result.stderr].filter((stream) => typeof stream === 'string');
  if (streams.length > 0) return streams.filter(Boolean).join('\n');
  return asString(result.output) ?? asString(result.content) ?? textOfBlocks(result.content);
}

/** What a tool returned, be it text or an object of one of the usual shapes. */
export function resultOf(returned: unknown): ToolResult {
  const result = asObject(returned);
  if (!result) return { output: textOfBlocks(returned) ?? asText(returned) };
  return {
    output: textOfResult(result) ?? asText(result),
    exit_code: asInteger(result.exit_code ?? result.exitCode ?? result.returncode),
    failed: asFlag(result.isError ?? result.is_error) || undefined,
  };
}

/** The code in an error that begins `Exit code 1`. */
export function exitCodeOf(error: string | undefined): number | undefined {
  return asInteger(/^(?:Error: )?Exit code:? (-?\d+)/.exec(error ?? '')?.[1]);
}

/** What a failed span says went wrong. */
export function errorOf(span: OtlpRecord): string | undefined {
  const exception = span.events.find((event) => event.name === 'exception');
  return asString(exception?.attributes.get('exception.message')) || span.error || undefined;
}

/** The result of a framework's tool span. Frameworks encode what the tool returned as JSON. */
export function resultOfSpan(span: OtlpRecord, returned: unknown): ToolResult {
  const value = decoded(returned);
  // As a number, the output `1.10` would lose a digit.
  const result = resultOf(typeof value === 'number' ? returned : value);
  if (result.output !== undefined) result.output = withoutNote(result.output);
  if (span.error === undefined && !span.attributes.has('error.type')) return result;
  const error = errorOf(span);
  return { output: result.output || error, exit_code: result.exit_code ?? exitCodeOf(error), failed: true };
}
