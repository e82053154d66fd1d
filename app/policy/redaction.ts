export interface NamedSecret {
  name: string;
  value: string;
}

/** A shorter value turns up inside ordinary words and numbers, so it counts only as a whole token. */
const SHORT = 8;
const END = 12;

const HTML_ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };
const JSON_ESCAPES: Record<string, string> = {
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '"': '"',
  '\\': '\\\\',
  '/': '/',
  "'": "'",
};

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** A long value is known by its two ends, since a large expression would slow every message. */
function inSequence(parts: string[]): string {
  if (parts.length <= 2 * END) return parts.join('');
  return `${parts.slice(0, END).join('')}[^]{0,${20 * (parts.length - 2 * END)}}?${parts.slice(-END).join('')}`;
}

/** Encoders disagree on which characters they escape, so each character may come in any of its spellings. */
function spellingsOf(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const spellings = [
    literal(character),
    Buffer.from(character).toString('hex').replace(/../g, '%(?:25)?$&'),
    Buffer.from(character, 'utf16le').swap16().toString('hex').replace(/.{4}/g, '\\\\{1,4}u$&'),
    `&#0{0,4}${code};`,
    `&#x0{0,4}${code.toString(16)};`,
  ];
  if (character in HTML_ENTITIES) spellings.unshift(`&${HTML_ENTITIES[character]};`);
  if (character in JSON_ESCAPES) spellings.unshift(`\\\\{1,7}${JSON_ESCAPES[character]}`);
  if (character === ' ') spellings.push('\\+');
  return `(?:${spellings.join('|')})`;
}

/** Inside a longer text the value may start at any of three offsets; its edges then mix with its neighbours. */
function base64Forms(bytes: Buffer): string[] {
  const whole = bytes.toString('base64');
  const embedded = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const forms = [whole, whole.replace(/=+$/, ''), ...(bytes.length < SHORT ? [] : embedded)];
  const signs: Record<string, string> = { '+': '(?:[+-]|%2B)', '/': '(?:[/_]|%2F)' };
  return forms.map((form) => inSequence(Array.from(form, (digit) => signs[digit] ?? digit)));
}

function expressionFor(value: string): string {
  const characters = Array.from(value);
  const forms = [characters, characters.toReversed()].flatMap((each) => {
    const bytes = Buffer.from(each.join(''));
    return [
      inSequence(each.map(spellingsOf)),
      inSequence(bytes.toString('hex').match(/../g) ?? []),
      ...base64Forms(bytes),
    ];
  });
  const any = `(?:${forms.join('|')})`;
  return characters.length < SHORT ? `(?:(?<![a-z0-9])|(?<=\\\\[nrt]|%[0-9a-f]{2}))${any}(?![a-z0-9])` : any;
}

/** Replaces each secret by `<secret:name>`: as it is, reversed, in any letter case, and in its usual encodings. */
export function redactorFor(secrets: NamedSecret[]): (text: string) => string {
  const longestFirst = secrets.filter(({ value }) => value).toSorted((a, b) => b.value.length - a.value.length);
  if (!longestFirst.length) return (text) => text;
  const groups = longestFirst.map(({ value }) => `(${expressionFor(value)})`);
  const expression = new RegExp(`<secret:[\\w.-]+>|${groups.join('|')}`, 'gi');
  return (text) =>
    text.replace(expression, (found: string, ...captured: unknown[]) => {
      const secret = longestFirst.find((_, index) => captured[index] !== undefined);
      return secret ? `<secret:${secret.name}>` : found;
    });
}
