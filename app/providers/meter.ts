import { createParser } from 'eventsource-parser';
import { z } from 'zod';
import type { Price } from '../contract/providers.ts';
import { jsonIn } from '../platform/json.ts';

/** One model call. Input counts cached tokens too. */
export interface CallUsage {
  inputTokens: number;
  outputTokens: number;
  /** Null where the price is unknown. */
  costUsd: number | null;
  /** The provider left out a count, which was then worked out from the length of the text. */
  estimated?: true;
}

const Count = z.int().min(0).catch(0);
const Counts = z.object({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
});
const NAMES = Counts.keyof().options;
const Used = z.object({ usage: Counts.nullish() });
const Carrier = Used.extend({
  type: z.string().optional(),
  message: Used.optional(),
  content: z.unknown().optional(),
  delta: z.record(z.string(), z.unknown()).optional().catch(undefined),
});

/** English has nearer four, and Chinese three. An estimate that keeps a limit should err high. */
const BYTES_PER_TOKEN = 3;
/** The most that a picture costs, however large its file. */
const PICTURE_TOKENS = 1600;

function tokensIn(request: object): number {
  let pictures = 0;
  const text = JSON.stringify(request, (_, value: { type?: unknown } | null) => {
    if (value?.type !== 'image') return value;
    pictures++;
    return undefined;
  });
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN) + pictures * PICTURE_TOKENS;
}

/** Reads the usage out of a reply, streamed or plain. */
export class Meter {
  /** A stream that holds nothing but an error is no call, and costs nothing. */
  sawMessage = false;
  private readonly counts = Counts.parse({});
  private replyBytes = 0;

  constructor(private readonly request: object) {}

  /** Passes a stream of events on as it is. */
  async *watch(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const decoder = new TextDecoder();
    const events = createParser({ onEvent: ({ data }) => this.note(data) });
    for await (const chunk of chunks) {
      events.feed(decoder.decode(chunk, { stream: true }));
      yield chunk;
    }
  }

  /** Takes a message or an event. A stream reports running totals, and may leave out or zero those that it gave. */
  note(json: string): this {
    const carrier = Carrier.safeParse(jsonIn(json)).data;
    this.sawMessage ||= carrier !== undefined && carrier.type !== 'error' && carrier.type !== 'ping';
    const counts = carrier?.usage ?? carrier?.message?.usage;
    for (const name of NAMES) this.counts[name] = counts?.[name] || this.counts[name];
    const { text, thinking, partial_json } = carrier?.delta ?? {};
    const said = carrier?.content ? JSON.stringify(carrier.content) : (text ?? thinking ?? partial_json);
    if (typeof said === 'string') this.replyBytes += Buffer.byteLength(said);
    return this;
  }

  total(price: Price | undefined): CallUsage {
    const { input_tokens: input, output_tokens: output } = this.counts;
    const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = this.counts;
    const replyTokens = Math.ceil(this.replyBytes / BYTES_PER_TOKEN);
    // A stream starts by reporting one token of output, and that stands if it never reports the rest.
    const lacks = { input: input + read + written === 0, output: output <= 1 && replyTokens > 10 * output };
    const fresh = lacks.input ? tokensIn(this.request) : input;
    const outputTokens = lacks.output ? replyTokens : output;
    const millionths =
      price && fresh * price.input + outputTokens * price.output + read * price.cacheRead + written * price.cacheWrite;
    return {
      inputTokens: fresh + read + written,
      outputTokens,
      costUsd: millionths === undefined ? null : millionths / 1e6,
      ...((lacks.input || lacks.output) && { estimated: true }),
    };
  }
}
