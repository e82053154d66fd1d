import { createParser } from 'eventsource-parser';
import { z } from 'zod';
import type { Price } from '../contract/providers.ts';
import { parseJson } from './upstream.ts';

/** One model call. Input counts cached tokens too. */
export interface CallUsage {
  inputTokens: number;
  outputTokens: number;
  /** Null where the price is unknown, or the provider reported no usage. */
  costUsd: number | null;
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
const Carrier = Used.extend({ type: z.string().optional(), message: Used.optional() });

/** Reads the usage out of a reply, streamed or plain. */
export class Meter {
  /** A stream that holds nothing but an error is no call, and costs nothing. */
  sawMessage = false;
  private readonly counts = Counts.parse({});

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
    const carrier = Carrier.safeParse(parseJson(json)).data;
    this.sawMessage ||= carrier !== undefined && carrier.type !== 'error' && carrier.type !== 'ping';
    const counts = carrier?.usage ?? carrier?.message?.usage;
    for (const name of NAMES) this.counts[name] = counts?.[name] || this.counts[name];
    return this;
  }

  total(price: Price | undefined): CallUsage {
    const { input_tokens: fresh, output_tokens: outputTokens } = this.counts;
    const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = this.counts;
    const inputTokens = fresh + read + written;
    if (!price || inputTokens + outputTokens === 0) return { inputTokens, outputTokens, costUsd: null };
    const millionths =
      fresh * price.input + outputTokens * price.output + read * price.cacheRead + written * price.cacheWrite;
    return { inputTokens, outputTokens, costUsd: millionths / 1e6 };
  }
}
