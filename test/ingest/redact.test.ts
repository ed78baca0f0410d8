import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/config.ts';
import { createRedactor } from '../../src/ingest/redact.ts';

const redact = createRedactor(parseConfig());

const BODY = 'Zq7Lm2Xv9Rt4'.repeat(3);
const PREFIXES = [
  'sk-',
  'sk-ant-api03-',
  'sk_live_',
  'ghp_',
  'github_pat_',
  'glpat-',
  'xoxb-',
  'AIza',
  'hf_',
  'npm_',
];
const TOKENS = [
  ...PREFIXES.map((prefix) => prefix + BODY),
  ['AKIA', 'Q7LM2XV9RT4ZQ7LM'].join(''),
  ['eyJ', BODY, '.eyJ', BODY, '.', BODY].join(''),
];

test.each(TOKENS)('%s is known by its shape, wherever it stands', (token) => {
  for (const [before, after] of [
    ['', ''],
    ['use ', '.'],
    ['"a\\n', '\\n"'],
    ['x%3D', '&y'],
    ['\x1b[31m', '\x1b[0m'],
  ]) {
    expect(redact(before + token + after)).toMatch(/^[^Z]*\[REDACTED\][^Z]*$/);
  }
});

const SETTINGS = [
  'DB_PASSWORD=§',
  'export API_KEY="§" && ./run',
  'PGPASSWORD=§ psql',
  'STRIPE_KEY=§',
  '     3\tclient_secret: §',
  'password = §',
  'aws_secret_access_key = §',
  'const apiKey = "§";',
  'api_key: str = "§"',
  "os.environ['AUTH_TOKEN'] = '§'",
  "{ 'password' => '§' }",
  '{"access_token": "§", "n": 1}',
  '{"text":"{\\"secret\\": \\"§\\"}"}',
  '{"text":"A=1\\nDB_PASS=§\\nB=2"}',
  '<password>§</password>',
  '- name: DB_PASSWORD\n  value: §',
  'deploy --password § --force',
  'deploy --api-token=§',
  'mysql -u root -p§ shop',
  'sshpass -p § ssh box',
  'docker login -u ann -p § registry',
  'curl -s -u ann:§ https://example.com',
  "curl -H 'Authorization: Bearer §' example.com",
  'curl -H "Authorization: Basic §" example.com',
  'curl -H "X-Api-Key: §" example.com',
  'Cookie: theme=dark; session=§',
  'postgres://shop:§@db:5432/shop',
  'redis://:§@cache',
  'https://example.com/a?token=§&page=2',
  'Server=db;Password=§;Database=shop',
  '//registry.example.com/:_authToken=§',
  'machine example.com login ann password §',
  "CREATE USER ann WITH PASSWORD '§';",
];

test.each(SETTINGS)('the secret in %j goes, and little else', (setting) => {
  for (const secret of ['hunter22', 'opensesame', 'x7-Qp_9.w!z', BODY]) {
    const redacted = redact(setting.replace('§', secret));
    expect(redacted).not.toContain(secret.slice(-4));
    expect(redacted.slice(0, 4)).toBe(setting.slice(0, 4));
    expect(redact(redacted)).toBe(redacted);
  }
});

test('a value that owns its line may hold punctuation', () => {
  expect(redact('A=1\nDB_PASSWORD=p&w;r(d)9\nB=2')).toBe('A=1\nDB_PASSWORD=[REDACTED]\nB=2');
  expect(redact('export TOKEN=abc123; make test')).toBe('export TOKEN=[REDACTED]; make test');
});

test('a private key goes whole: plain, escaped, numbered or cut at either end', () => {
  const [begin, end] = ['BEGIN', 'END'].map((word) => `-----${word} RSA ${'PRIVATE'} KEY-----`);
  const key = [begin, BODY, BODY, end].join('\n');
  const numbered = key.replace(/^/gm, '  7→"').replace(/$/gm, '" +');
  for (const text of [key, JSON.stringify(key), numbered, key.slice(0, -40), key.slice(40)]) {
    expect(redact(text)).not.toContain('Xv9');
  }
});

test('an AWS secret key is known beside its id', () => {
  expect(redact(`${TOKENS.at(-2)},${BODY}/k3+`)).toBe('[REDACTED],[REDACTED]');
});

test.each([
  'token = lexer.next_token()',
  'self.password = password',
  'def login(user, password: str, token=None):',
  'login(user=user, password=password, api_key=settings.API_KEY)',
  'const secret = process.env.SECRET;',
  'SECRET_KEY = os.environ["SECRET_KEY"]',
  'password = input("Password: ").strip("x")',
  'interface Login { password: string; token: Token }',
  'if (token === "}") return;',
  'sorted(rows, key=lambda row: row.key)',
  'max_tokens=4096, eos_token="</s>"',
  'curl -H "Authorization: Bearer $TOKEN" http://localhost:8080/a@b',
  'TOKEN=$(cat token.txt)',
  'PASS: totals add up',
  'PWD=/home/ann/shop',
  'git clone ssh://git@example.com/shop.git',
  'docker run -u 1000:1000 -p 80:80 web',
  'pip install flask-sqlalchemy-extension-2024 task-Runner-for-everything-9',
  'commit 3f786850e387550fdab836ed7e6dc881de23001b',
])('%j stays as it is', (source) => {
  expect(redact(source)).toBe(source);
});

test('users add patterns, and a faulty one is refused by its place', () => {
  expect(createRedactor(parseConfig({ redact: ['acme-\\d+'] }))('a acme-12 b')).toBe('a [REDACTED] b');
  expect(() => parseConfig({ redact: ['ok', '('] })).toThrow(/redact\.1/);
  expect(() => parseConfig({ redact: ['a*'] })).toThrow(/empty text/);
});
