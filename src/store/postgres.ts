import { type Dialect, PostgresDialect, type PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { messageOf, Refusal } from '../domain/refusal.ts';

/** SQLSTATE classes that blame the statement: bad data, a broken constraint, a limit passed. */
const STATEMENT_FAULTS = /^(21|22|23|54)/;

function explain(cause: unknown): never {
  if (cause instanceof pg.DatabaseError && STATEMENT_FAULTS.test(cause.code ?? '')) throw cause;
  const reason = messageOf(cause) || (cause as { code?: string }).code;
  throw new Refusal('unavailable', `PostgreSQL is not available: ${reason}`, { cause });
}

export function postgresDialect(url: string): Dialect {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: 'trapline',
    connectionTimeoutMillis: 5000,
    query_timeout: 60_000,
    keepAlive: true,
    // A frozen worker must not keep its partition's row locked against the next owner.
    idle_in_transaction_session_timeout: 10_000,
  });
  // A broken connection also fails the query in hand, which is where it is reported.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));

  async function connect(): Promise<PostgresPoolClient> {
    const client = await pool.connect().catch(explain);
    let failed = false;
    const query = (sql: string, values: unknown[]): Promise<unknown> =>
      client.query(sql, values).catch((error: unknown) => {
        failed = true;
        explain(error);
      });
    return { query: query as PostgresPoolClient['query'], release: () => client.release(failed) };
  }

  return new PostgresDialect({ pool: { connect, end: () => pool.end() } });
}
