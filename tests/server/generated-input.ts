import fc from 'fast-check';

export type Schema = Record<string, any>;

const AWKWARD_TEXT = [
  ...`| |.|..|../../x|/|%|%zz|*|"|'; --|\\|\0|a\r\nb|-x|__proto__|constructor`.split('|'),
  ...'深圳|😀|\u202e|\ud800|NaN|1e999|-1|=1+1|[|(?'.split('|'),
  'a'.repeat(199),
  '字'.repeat(199),
  'a'.repeat(5000),
];
const AWKWARD = fc.oneof(
  fc.constantFrom(...AWKWARD_TEXT),
  fc.constantFrom<unknown>(null, true, 0, -1, 0.5, 2 ** 53, 1e308, [], {}, [null], { toString: 1 }),
  fc.jsonValue({ maxDepth: 2 }),
);

const mostly = (usual: fc.Arbitrary<unknown>, rare: fc.Arbitrary<unknown>, weight: number): fc.Arbitrary<unknown> =>
  fc.oneof({ weight, arbitrary: usual }, { weight: 1, arbitrary: rare });

/** Values that mostly fit the schema. `known` gives, by a field's name, values that mean something to the server. */
export function valuesOf(
  schema: Schema,
  known: (field: string) => unknown[] | undefined,
  field = '',
): fc.Arbitrary<unknown> {
  const below = (inner: Schema, name = field) => valuesOf(inner, known, name);
  const fitting = (): fc.Arbitrary<unknown> => {
    const choices: Schema[] | undefined = schema.anyOf ?? schema.oneOf;
    if (choices) return fc.oneof(...choices.map((each) => below(each)));
    if ('const' in schema || schema.enum) return fc.constantFrom(...(schema.enum ?? [schema.const]));
    const [min, max] = [schema.minimum ?? schema.exclusiveMinimum ?? 0, schema.maximum ?? Number.MAX_SAFE_INTEGER];
    switch (schema.type) {
      case 'object': {
        if (!schema.properties)
          return fc.dictionary(fc.string(), below(schema.additionalProperties ?? {}), { maxKeys: 2 });
        const fields = Object.entries<Schema>(schema.properties).map(([name, inner]) => {
          const values = below(inner, name);
          return [name, schema.required?.includes(name) ? values : mostly(fc.constant(undefined), values, 3)];
        });
        return fc.record(Object.fromEntries(fields));
      }
      case 'array':
        return fc.array(below(schema.items ?? {}), {
          minLength: schema.minItems,
          maxLength: (schema.minItems ?? 0) + 2,
        });
      case 'string': {
        const text = fc.oneof(
          fc.string({ minLength: schema.minLength ?? 0, unit: 'grapheme' }),
          fc.constantFrom(...AWKWARD_TEXT),
        );
        const meaningful = known(field);
        return meaningful?.length ? mostly(fc.constantFrom(...meaningful), text, 5) : text;
      }
      case 'integer':
      case 'number':
        return fc.constantFrom(min, max, Math.min(Math.max(min + 1, 1), max));
      case 'boolean':
        return fc.boolean();
      default:
        return AWKWARD;
    }
  };
  return field ? mostly(fitting(), AWKWARD, 12) : fitting();
}
