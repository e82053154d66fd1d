import { createRequire } from 'node:module';
import fc from 'fast-check';
import { staysInTab } from '../../app/mux/commands/tab-commands.ts';

interface Shape {
  name: string;
  id?: string;
  optional?: boolean;
  type?: string;
  $ref?: string;
  enum?: string[];
  items?: Shape;
  properties?: Shape[];
}
interface Domain {
  domain: string;
  types?: Shape[];
  commands?: { name: string; parameters?: Shape[] }[];
}

const load = createRequire(import.meta.url);
const DOMAINS: Domain[] = ['browser', 'js'].flatMap(
  (name) => load(`devtools-protocol/json/${name}_protocol.json`).domains,
);
const EXTENSIONS = 'currentTab takeNotices getDownloads highlight listSecrets typeSecret clearSecret waitForDownload';

/** The test puts live values in place of those that begin with `@`. No string names a place but the test's own site. */
const TEXT = fc.constantFrom('', 'a', '1+1', 'body', '@url', '@target', '\0', '\ud800', '店😀', '"}', 'x'.repeat(5000));
const WHOLE = fc.constantFrom(0, 1, 2, 3, -1, 100, 2 ** 31 - 1, -(2 ** 31));
const FIGURE = fc.oneof(WHOLE, fc.constantFrom(0.5, 1e308, -1e-308));
const JUNK = fc.oneof(TEXT, FIGURE, fc.constantFrom<unknown>(null, true, [], [null], [[]], {}, { toString: 1 }));
const LIVE: Record<string, string> = { url: '@url', targetId: '@target', frameId: '@target', objectId: '@object' };

function objectOf(shapes: Shape[], domain: string, depth: number): fc.Arbitrary<object> {
  const fields = shapes.map((shape) => {
    const right = LIVE[shape.name] ? fc.constant(LIVE[shape.name]) : valueOf(shape, domain, depth);
    return [shape.name, fc.oneof({ arbitrary: right, weight: 9 }, JUNK)];
  });
  const requiredKeys = shapes.flatMap(({ name, optional }) => (optional ? [] : name));
  return fc.record(Object.fromEntries(fields), { requiredKeys });
}

function valueOf(shape: Shape, domain: string, depth: number): fc.Arbitrary<unknown> {
  if (shape.$ref) {
    const [id, from = domain] = shape.$ref.split('.').reverse();
    const type = DOMAINS.find((each) => each.domain === from)?.types?.find((each) => each.id === id);
    return type && depth < 3 ? valueOf(type, from, depth + 1) : JUNK;
  }
  if (shape.enum) return fc.constantFrom(...shape.enum);
  if (shape.items) return fc.array(valueOf(shape.items, domain, depth), { maxLength: 3 });
  if (shape.properties) return objectOf(shape.properties, domain, depth);
  return { string: TEXT, integer: WHOLE, number: FIGURE, boolean: fc.boolean() }[shape.type ?? ''] ?? JUNK;
}

/** Made from the protocol's own description, with one value in ten of the wrong type. */
export const COMMANDS: fc.Arbitrary<{ method: string; params: object }> = fc.oneof(
  ...DOMAINS.flatMap(({ domain, commands = [] }) =>
    commands.flatMap(({ name, parameters = [] }) => {
      const method = `${domain}.${name}`;
      const isLookedInto = /^(Browser|Target|Input|Page|Fetch)\.|Cookies?$/.test(method);
      if (method === 'Browser.close' || !(isLookedInto || staysInTab(method))) return [];
      const arbitrary = fc.record({ method: fc.constant(method), params: objectOf(parameters, domain, 0) });
      return { arbitrary, weight: isLookedInto ? 3 : 1 };
    }),
  ),
  {
    weight: 20,
    arbitrary: fc.record({
      method: fc.constantFrom(...EXTENSIONS.split(' ').map((name) => `Shopmux.${name}`)),
      params: fc.record({ name: JUNK, x: JUNK, after: JUNK, timeout: fc.constantFrom<unknown>(0, 0.5, -1, 'a', null) }),
    }),
  },
);
