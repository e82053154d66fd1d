import type { Duplex } from 'node:stream';
import { AppError, type ErrorCode, textOf } from '../contract/errors.ts';
import { packJson, unpackJson } from '../contract/stored-text.ts';
import { asMessage, type Text } from '../contract/text.ts';
import { log } from '../platform/log.ts';
import { say } from './messages.ts';

const MAX_LINE_CHARACTERS = 64 * 2 ** 20;

type Table<T> = { [K in keyof T]: (input: never) => unknown };
type Outcome = { result?: unknown; error?: { code: ErrorCode; text: Text } };
type CallOrAnswer = Outcome & { id: number; name?: string; input?: unknown };

export function sendLine(stream: Duplex, value: unknown, written?: () => void): void {
  if (stream.writable) stream.write(Buffer.from(`${packJson(value)}\n`), written);
}

/** A line that is too long, or that `take` throws at, ends the stream. */
export function onLines<T>(stream: Duplex, take: (value: T) => void): void {
  let rest = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    try {
      if (rest.length > MAX_LINE_CHARACTERS) throw new Error('A line from the other computer is too long.');
      for (const line of lines) take(unpackJson(line));
    } catch (error) {
      log.warn(error);
      stream.destroy();
    }
  });
}

/** Calls in both directions over one stream. They start in the order in which they were made, and none is ever sent again. */
export class Calls<Theirs extends Table<Theirs>> {
  private readonly waiting = new Map<number, (outcome: Outcome) => void>();
  private lastId = 0;

  constructor(
    private readonly stream: Duplex,
    private readonly ours: object,
  ) {
    onLines<CallOrAnswer>(stream, (line) => (line.name ? void this.answer(line) : this.waiting.get(line.id)?.(line)));
    stream.on('close', () => {
      for (const settle of this.waiting.values()) settle({ error: { code: 'unavailable', text: say.contactLost() } });
    });
  }

  call<K extends keyof Theirs & string>(
    name: K,
    input: Parameters<Theirs[K]>[0],
  ): Promise<Awaited<ReturnType<Theirs[K]>>> {
    return new Promise((resolve, reject) => {
      if (this.stream.destroyed) throw new AppError('unavailable', say.contactLost());
      const id = ++this.lastId;
      this.waiting.set(id, ({ result, error }) => {
        this.waiting.delete(id);
        if (error) reject(new AppError(error.code, asMessage(error.text)));
        else resolve(result as never);
      });
      sendLine(this.stream, { id, name, input });
    });
  }

  /** For a call whose failure its caller can do nothing about. */
  tell<K extends keyof Theirs & string>(name: K, input: Parameters<Theirs[K]>[0]): Promise<unknown> {
    return this.call(name, input).catch((error: unknown) => log.debug({ err: error }, `${name} failed`));
  }

  private async answer({ id, name = '', input }: CallOrAnswer): Promise<void> {
    try {
      if (!Object.hasOwn(this.ours, name)) throw new Error(`There is no call ${name}.`);
      const result = await (this.ours as Record<string, (input: unknown) => unknown>)[name]!(input);
      sendLine(this.stream, { id, result });
    } catch (error) {
      const code = error instanceof AppError ? error.code : 'internal';
      sendLine(this.stream, { id, error: { code, text: textOf(error) } });
    }
  }
}
