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

/** Values that mostly fit the schema. */
function valuesOf(schema: Schema): fc.Arbitrary<unknown> {
  const fitting = (): fc.Arbitrary<unknown> => {
    const choices: Schema[] | undefined = schema.anyOf ?? schema.oneOf;
    if (choices) return fc.oneof(...choices.map((each) => valuesOf(each)));
    if ('const' in schema || schema.enum) return fc.constantFrom(...(schema.enum ?? [schema.const]));
    const [min, max] = [schema.minimum ?? schema.exclusiveMinimum ?? 0, schema.maximum ?? Number.MAX_SAFE_INTEGER];
    switch (schema.type) {
      case 'object': {
        if (!schema.properties)
          return fc.dictionary(fc.string(), valuesOf(schema.additionalProperties ?? {}), { maxKeys: 2 });
        const fields = Object.entries<Schema>(schema.properties).map(([name, inner]) => {
          const values = valuesOf(inner);
          return [name, schema.required?.includes(name) ? values : mostly(fc.constant(undefined), values, 3)];
        });
        return fc.record(Object.fromEntries(fields));
      }
      case 'array':
        return fc.array(valuesOf(schema.items ?? {}), {
          minLength: schema.minItems,
          maxLength: (schema.minItems ?? 0) + 2,
        });
      case 'string':
        return fc.oneof(
          fc.string({ minLength: schema.minLength ?? 0, unit: 'grapheme' }),
          fc.constantFrom(...AWKWARD_TEXT),
        );
      case 'integer':
      case 'number':
        return fc.constantFrom(min, max, Math.min(Math.max(min + 1, 1), max));
      case 'boolean':
        return fc.boolean();
      default:
        return AWKWARD;
    }
  };
  return mostly(fitting(), AWKWARD, 8);
}

type Edit = { path: string[]; value: unknown };

/** For each place that the example has or could have: another value, none, or its own with something added. */
function editsIn(schema: Schema, example: any, path: string[]): fc.Arbitrary<Edit>[] {
  const inner: [string, Schema][] = schema.items ? [['0', schema.items]] : Object.entries(schema.properties ?? {});
  return inner.flatMap(([name, field]) => {
    const [here, given] = [[...path, name], example[name]];
    const near = typeof given === 'string' ? fc.constantFrom(...AWKWARD_TEXT).map((text) => given + text) : AWKWARD;
    const values = mostly(valuesOf(field), fc.oneof(near, fc.constant(undefined)), 3);
    const below = typeof given === 'object' && given ? editsIn(field, given, here) : [];
    return [values.map((value) => ({ path: here, value })), ...below];
  });
}

/** Functions that each change an input like the example in one or two places, so that the rest of it stays valid. */
export function mutationsOf(
  schema: Schema,
  example: object,
  /** Values that mean something to the server, by field. */
  known: Record<string, unknown[]>,
): fc.Arbitrary<(input: object) => object> {
  const swaps = Object.entries(known).flatMap(([name, values]) =>
    name in schema.properties ? [fc.constantFrom(...values).map((value) => ({ path: [name], value }))] : [],
  );
  const edit = fc.oneof(...editsIn(schema, example, []), ...swaps);
  return fc.array(edit, { minLength: 1, maxLength: 2 }).map((edits) => (input) => {
    const copy: any = structuredClone(input);
    for (const { path, value } of edits.toSorted((a, b) => b.path.length - a.path.length)) {
      path.slice(0, -1).reduce((parent, name) => parent[name], copy)[path.at(-1)!] = value;
    }
    return copy;
  });
}
