import fc from 'fast-check';
import { expect, it } from 'vitest';
import { redactorFor } from '../../app/policy/redaction.ts';

const html = (text: string) =>
  text.replace(/[&<>"']/g, (sign) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' })[sign] ?? '&#39;');
const ENCODINGS: Record<string, (text: string) => string> = {
  plain: (text) => text,
  upper: (text) => text.replace(/[a-z]/g, (letter) => letter.toUpperCase()),
  reversed: (text) => Array.from(text).reverse().join(''),
  json: (text) => JSON.stringify(text).slice(1, -1),
  jsonTwice: (text) => JSON.stringify(JSON.stringify(text).slice(1, -1)).slice(1, -1),
  asciiJson: (text) =>
    JSON.stringify(text)
      .slice(1, -1)
      .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  html,
  url: encodeURIComponent,
  form: (text) => new URLSearchParams({ '': text }).toString().slice(1),
  base64: (text) => Buffer.from(text).toString('base64'),
  hex: (text) => Buffer.from(text).toString('hex'),
};
const secret = fc.string({
  unit: fc.constantFrom(...Array.from('abXY09 "\\/&<>\'%+=.*(密码😀é')),
  minLength: 8,
  maxLength: 40,
});

it('replaces a secret in each of its forms', () => {
  fc.assert(
    fc.property(secret, (value) => {
      const redact = redactorFor([{ name: 'pw', value }]);
      for (const [name, encode] of Object.entries(ENCODINGS))
        expect(redact(`[${encode(value)}]`), name).toMatch(/^\[<secret:pw>.{0,8}\]$/);
    }),
    { seed: 1, numRuns: 40 },
  );
});

it('finds a secret inside a longer base64 text, at any offset', () => {
  const redact = redactorFor([{ name: 'pw', value: 'correct horse' }]);
  for (const user of ['a:', 'ab:', 'abc:']) expect(redact(btoa(`${user}correct horse!`))).toContain('<secret:pw>');
});

it('replaces a short value only as a whole token', () => {
  expect(redactorFor([{ name: 'pin', value: '4821' }])('pin=4821, order 148219, "a\\n4821"')).toBe(
    'pin=<secret:pin>, order 148219, "a\\n<secret:pin>"',
  );
});

it('prefers the longer secret, and leaves its own placeholders alone', () => {
  const redact = redactorFor([
    { name: 'short', value: 'password' },
    { name: 'password', value: 'password-2' },
  ]);
  expect(redact(redact('password-2 password'))).toBe('<secret:password> <secret:short>');
});
