export const LANGUAGES = ['en', 'zh-CN'] as const;
export type Language = (typeof LANGUAGES)[number];
/** A seller, by language, or `program`: the API's default, the command line, a model and the log. */
export type Reader = Language | 'program';

/** A string is somebody's own words, such as a name or a page's text, and is shown as it is. */
export type Text = string | Message;
export type Param = Text | number | readonly Param[];

/**
 * `{name}` is a parameter, and `{count|row|rows}` is the word that suits one. `program` is for a message whose English
 * would otherwise show a seller a command, a flag or an id.
 */
type Wording = readonly [english: string, chinese: string, program?: string];

const PLACEHOLDER = /\{(\w+)(?:\|([^|{}]*)\|([^|{}]*))?\}/g;
const wordings = new Map<string, Wording>();

const splitTemplates = new Map<string, (string | undefined)[]>();

/** Its first words, and then for each placeholder its name, its two forms, and the words after it. */
function piecesOf(template: string): (string | undefined)[] {
  if (!splitTemplates.has(template)) splitTemplates.set(template, template.split(PLACEHOLDER));
  return splitTemplates.get(template)!;
}

/** What the server says. In JSON and as a string it is its English for programs. */
export class Message {
  constructor(
    readonly code: string,
    readonly params: Readonly<Record<string, Param>>,
    private readonly wording: Wording,
  ) {}

  for(reader: Reader): string {
    const [english, chinese, program = english] = this.wording;
    const pieces = piecesOf(reader === 'zh-CN' ? chinese : reader === 'en' ? english : program);
    let words = pieces[0]!;
    for (let at = 1; at < pieces.length; at += 4) {
      const [value, one] = [this.params[pieces[at]!]!, pieces[at + 1]];
      if (one === undefined) words += shownParam(value, reader, SEPARATORS[this.code]);
      else words += (Array.isArray(value) ? value.length : Number(value)) === 1 ? one : pieces[at + 2];
      words += pieces[at + 3];
    }
    return words;
  }

  /** With each string or number among its parameters changed, at any depth. */
  withParams(change: (words: string) => string): Message {
    const changed = (value: Param): Param => {
      if (value instanceof Message) return value.withParams(change);
      if (typeof value === 'object') return value.map(changed);
      const words = change(String(value));
      return words === String(value) ? value : words;
    };
    const entries = Object.entries(this.params).map(([name, value]) => [name, changed(value)]);
    return new Message(this.code, Object.fromEntries(entries), this.wording);
  }

  toString(): string {
    return this.for('program');
  }

  toJSON(): string {
    return this.for('program');
  }
}

type Separator = readonly [english: string, chinese: string];
const SEPARATORS: Record<string, Separator> = {
  'text.sentences': [' ', ''],
  'text.clauses': ['; ', '；'],
  'text.lines': ['\n', '\n'],
  'text.joined': ['', ''],
  'text.paragraphs': ['\n\n', '\n\n'],
  'text.statements': ['. ', '。'],
  'text.alternatives': [' or ', '或'],
};

function shownParam(value: Param, reader: Reader, separator: Separator = [', ', '、']): string {
  if (value instanceof Message) return value.for(reader);
  if (typeof value !== 'object') return String(value);
  return value.map((each) => shownParam(each, reader)).join(separator[reader === 'zh-CN' ? 1 : 0]);
}

type NamesIn<Template> = Template extends `${string}{${infer Inside}}${infer Rest}`
  ? (Inside extends `${infer Name}|${string}` ? Name : Inside) | NamesIn<Rest>
  : never;
type Maker<Names extends string> = [Names] extends [never] ? () => Message : (params: Record<Names, Param>) => Message;

/** A function for each wording, which makes the message whose code is `<area>.<key>`. Codes are stored: keep them. */
export function defineMessages<const Table extends Record<string, Wording>>(
  area: string,
  table: Table,
): { [Key in keyof Table]: Maker<NamesIn<Table[Key][number]>> } {
  const makers = Object.entries(table).map(([key, wording]) => {
    const code = `${area}.${key}`;
    if (wordings.has(code)) throw new Error(`The message ${code} is defined twice.`);
    wordings.set(code, wording);
    return [key, (params = {}) => new Message(code, params, wording)];
  });
  return Object.fromEntries(makers);
}

/** Those of the modules that have been loaded, by code. */
export function definedWordings(): ReadonlyMap<string, Wording> {
  return wordings;
}

export function namesIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, name]) => name!);
}

const say = defineMessages('text', {
  list: ['{parts}', '{parts}'],
  sentences: ['{parts}', '{parts}'],
  clauses: ['{parts}', '{parts}'],
  lines: ['{parts}', '{parts}'],
  joined: ['{parts}', '{parts}'],
  paragraphs: ['{parts}', '{parts}'],
  alternatives: ['{parts}', '{parts}'],
  statements: ['{parts}', '{parts}'],
  quoted: ['{words}', '{words}'],
  worded: ['{en}', '{zh}', '{program}'],
});

type Pieces = readonly (Text | false | null | undefined)[];

function joining(make: (params: { parts: Param }) => Message): (parts: Pieces) => Message {
  return (parts) => make({ parts: parts.filter((part): part is Text => !!part) });
}

/** Each leaves out a part that is empty, false, null or undefined. A parameter that is an array is shown as a `list`. */
export const list = joining(say.list);
export const alternatives = joining(say.alternatives);
export const sentences = joining(say.sentences);
/** For sentences that have no full stop of their own. */
export const statements = joining(say.statements);
export const clauses = joining(say.clauses);
export const lines = joining(say.lines);
export const paragraphs = joining(say.paragraphs);
export const joined = joining(say.joined);

/** For words that are made anew for each reader, such as a date, or that a routine brings in both languages. */
export function worded(wordsFor: (reader: Reader) => string): Message {
  return say.worded({ en: wordsFor('en'), zh: wordsFor('zh-CN'), program: wordsFor('program') });
}

/** For words that were made elsewhere, such as by the server for a client. A literal does not compile: give it a code. */
export function asMessage<Given extends Text>(
  text: Given & (Given extends Message ? Given : string extends Given ? Given : never),
): Message {
  return text instanceof Message ? text : say.quoted({ words: text });
}

/** Such as a text's first line, or its first 200 characters. */
export function mapText(text: Text, change: (words: string) => string): Text {
  if (typeof text === 'string') return change(text);
  const isSame = (['program', ...LANGUAGES] as const).every((reader) => change(text.for(reader)) === text.for(reader));
  return isSame ? text : worded((reader) => change(text.for(reader)));
}

/** Changes only the words that came from elsewhere, as redaction must, and keeps the code. */
export function mapParams(text: Text, change: (words: string) => string): Text {
  return typeof text === 'string' ? change(text) : text.withParams(change);
}

export function cut(text: Text, characters: number): Text {
  return mapText(text, (words) => words.slice(0, characters));
}

export function shown(text: Text, reader: Reader = 'program'): string {
  return typeof text === 'string' ? text : text.for(reader);
}

/** A copy of plain data, in which each message has become a string. */
export function shownWithin(value: unknown, reader: Reader): unknown {
  if (value instanceof Message) return value.for(reader);
  if (Array.isArray(value)) return value.map((each) => shownWithin(each, reader));
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([name, each]) => [name, shownWithin(each, reader)]));
}
