import { z } from 'zod';

/** One field of an options schema, as a flag or a query parameter needs to know it. */
export interface OptionField {
  readonly name: string;
  readonly description: string;
  /** Of the value, or of each value of a list. */
  readonly type: string;
  readonly list: boolean;
  readonly choices?: readonly string[];
  readonly fallback?: unknown;
}

export function optionFields(schema: z.ZodObject): OptionField[] {
  const { properties = {} } = z.toJSONSchema(schema, { unrepresentable: 'any' });
  return Object.entries(properties as Record<string, z.core.JSONSchema.JSONSchema>).map(([name, field]) => {
    const list = field.type === 'array';
    const value = list ? (field.items as z.core.JSONSchema.JSONSchema) : field;
    const choices = value.enum?.map(String);
    return {
      name,
      description: field.description ?? '',
      type: String(value.type),
      list,
      choices,
      fallback: field.default,
    };
  });
}

function typed(type: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => typed(type, item));
  if (typeof value !== 'string') return value;
  if (type === 'boolean') return value === '' || (z.stringbool().safeParse(value).data ?? value);
  const numeric =
    (type === 'number' || type === 'integer') && value.trim() !== '' && !Number.isNaN(Number(value));
  return numeric ? Number(value) : value;
}

/** Picks the schema's fields out of flags or parameters, reading text as the type that each wants. */
export function pickOptions(
  schema: z.ZodObject,
  given: Readonly<Record<string, unknown>>,
): Record<string, unknown> {
  const fields = optionFields(schema).filter(({ name }) => given[name] !== undefined);
  return Object.fromEntries(fields.map(({ name, type }) => [name, typed(type, given[name])]));
}
