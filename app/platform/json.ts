import type { IncomingMessage } from 'node:http';
import { AppError } from '../contract/errors.ts';
import type { Message } from '../contract/text.ts';
import { readAtMost } from './files.ts';
import { say } from './messages.ts';

export interface JsonLimits {
  bytes: number;
  /** Parsed, the three bytes of `{},` take twenty times that, and a schema's complaint about them far more. */
  values: number;
  depth: number;
}

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

function sizeOf(bytes: number): string {
  return bytes < 2 ** 20 ? `${bytes / 2 ** 10} KB` : `${bytes / 2 ** 20} MB`;
}

/** Undefined where the text is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Why the JSON is too much to parse, if it is. Takes no memory. */
export function excessIn(json: Buffer, limits: Omit<JsonLimits, 'bytes'>): Message | undefined {
  let [values, depth, inString] = [0, 0, false];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) inString = !inString;
    else if (inString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === COMMA || byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (byte !== COMMA && ++depth > limits.depth) return say.tooDeep({ depth: limits.depth });
      if (++values > limits.values) return say.tooManyValues({ values: limits.values.toLocaleString('en') });
    }
  }
  return undefined;
}

/**
 * Undefined for an empty body. Refuses as soon as a limit is passed, where `express.json` would wait for the end of a
 * body that may have none.
 */
export async function readJson(request: IncomingMessage, limits: JsonLimits): Promise<unknown> {
  const tooLarge = (): AppError => new AppError('too_large', say.bodyTooLarge({ bytes: sizeOf(limits.bytes) }));
  if (Number(request.headers['content-length']) > limits.bytes) throw tooLarge();
  // The request must outlive a refusal, which is sent on its connection.
  const json = await readAtMost(request.iterator({ destroyOnReturn: false }), limits.bytes, tooLarge);
  const excess = excessIn(json, limits);
  if (excess) throw new AppError('too_large', say.bodyExcess({ excess }));
  try {
    return json.length ? JSON.parse(new TextDecoder().decode(json)) : undefined;
  } catch {
    // The parser's own message would quote the body, which may hold a secret.
    throw new AppError('invalid', say.bodyNotJson());
  }
}
