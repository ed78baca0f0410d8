import type { Address } from '../../domain/event.ts';
import type { Reading } from '../../domain/reading.ts';
import { Refusal } from '../../domain/refusal.ts';
import type { Fields, OtlpRecord } from '../otlp/record.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import type { Dialect, Known } from './dialect.ts';
import { EVALUATION, readEvaluation } from './evaluation.ts';
import { RunFindings } from './findings.ts';
import { geminiCli } from './gemini-cli.ts';
import { genAi } from './gen-ai.ts';
import { openCode } from './opencode.ts';
import { openHands } from './openhands.ts';
import { openInference } from './openinference.ts';
import { openLlmetry } from './openllmetry.ts';
import { pydanticAi } from './pydantic-ai.ts';
import { Remarks } from './remarks.ts';
import { declaredInfo, impliedAttributes, RUN_KEYS } from './run-info.ts';
import { Traces } from './traces.ts';
import { trapline } from './trapline.ts';
import { asFlag, asName } from './values.ts';
import { vercelAi } from './vercel-ai.ts';

/** The first to recognise a record reads it. Most dialects build on the GenAI conventions, which come last. */
const DIALECTS: readonly Dialect[] = [
  trapline,
  claudeCode,
  codex,
  geminiCli,
  openCode,
  vercelAi,
  pydanticAi,
  openHands,
  openInference,
  openLlmetry,
  genAi,
];

function recognise(record: OtlpRecord): Known | undefined {
  for (const dialect of DIALECTS) {
    const role = dialect.roleOf(record);
    if (role === 'noise') return { record, dialect, role };
    if (role) return { record, dialect, role, run_id: dialect.runOf(record) };
  }
  return undefined;
}

function describe(run: RunFindings, fields: Fields, time: number | undefined): void {
  run.claim(declaredInfo(fields), time);
  const attributes = impliedAttributes(fields);
  if (attributes) run.presume({ attributes }, time);
}

/** One request on its way from records to events. */
class Interpretation {
  readonly #remarks = new Remarks();
  readonly #runs = new Map<string, { findings: RunFindings; resource?: Fields }>();
  readonly #known = new Map<OtlpRecord, Known>();
  readonly #traces: Traces;
  #current?: OtlpRecord;
  #rejected?: Reading['rejected'];

  constructor(records: readonly OtlpRecord[]) {
    for (const record of records) this.#attempt(record, () => this.#sort(record));
    this.#traces = new Traces(records, this.#known);
  }

  reading(): Reading {
    for (const known of this.#known.values()) this.#attempt(known.record, () => this.#read(known));
    const events = [...this.#runs.values()].flatMap(({ findings }) => findings.events());
    return { events: [...this.#traces.links(), ...events], remarks: this.#remarks.list(), rejected: this.#rejected };
  }

  readonly #remark: RunFindings['remark'] = (code, detail) => {
    this.#remarks.add(this.#current?.origin.service ?? '', code, detail);
  };

  /** A bad record is counted, and costs the others nothing. */
  #attempt(record: OtlpRecord, work: () => void): void {
    this.#current = record;
    try {
      work();
    } catch (error) {
      if (!(error instanceof Refusal) || error.kind !== 'invalid') throw error;
      const { count = 0, message = error.message } = this.#rejected ?? {};
      this.#rejected = { count: count + 1, message };
      this.#remark('rejected', `The first, because ${error.message}.`);
    }
  }

  #sort(record: OtlpRecord): void {
    const known = recognise(record);
    if (!known) this.#remark('unrecognised');
    else if (known.role === 'noise') this.#remark('noise');
    else this.#known.set(record, known);
  }

  #addressOf({ record, run_id: named }: Known): Address | undefined {
    const run_id = named ?? this.#traces.runOf(record);
    if (run_id !== undefined) return { run_id };
    return record.trace_id === undefined ? undefined : { trace_id: record.trace_id };
  }

  #findingsAt(address: Address, { origin, time }: OtlpRecord): RunFindings {
    const key = address.run_id === undefined ? `trace ${address.trace_id}` : `run ${address.run_id}`;
    const run = this.#runs.get(key) ?? { findings: new RunFindings(address, this.#remark) };
    if (run.resource !== origin.resource) {
      this.#runs.set(key, run);
      run.resource = origin.resource;
      describe(run.findings, origin.resource, time);
      run.findings.claim({ agent: asName(origin.resource.get('gen_ai.agent.name')) }, time);
    }
    return run.findings;
  }

  #read(known: Known): void {
    const { record } = known;
    const address = this.#addressOf(known);
    if (!address) {
      this.#remark('no_run');
      return;
    }
    const run = this.#findingsAt(address, record);
    if (record.name === EVALUATION) readEvaluation(record, run);
    else known.dialect.read(known, run, () => this.#traces.ancestors(record));
    for (const event of record.events) {
      if (event.name === EVALUATION) readEvaluation(event, run);
    }
    describe(run, record.attributes, record.time);
    if (asFlag(record.attributes.get(RUN_KEYS.ended))) run.end();
    if (known.role !== 'tool') this.#remark('context');
  }
}

/** What the records of one request say, in whichever dialects they speak. */
export function interpret(records: readonly OtlpRecord[]): Reading {
  return new Interpretation(records).reading();
}
