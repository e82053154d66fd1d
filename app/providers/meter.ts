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
const Carrier = z.object({ usage: Counts.optional(), message: z.object({ usage: Counts }).optional() });

/** Reads the usage out of a reply as it passes, streamed or plain. */
export class Meter {
  private readonly counts = Counts.parse({});
  private readonly decoder = new TextDecoder();
  private readonly events = createParser({ onEvent: ({ data }) => this.note(data) });
  private plain = '';

  constructor(private readonly streamed: boolean) {}

  feed(chunk: Uint8Array): void {
    const text = this.decoder.decode(chunk, { stream: true });
    if (this.streamed) this.events.feed(text);
    else this.plain += text;
  }

  total(price: Price | undefined): CallUsage {
    this.note(this.plain);
    const { input_tokens: fresh, output_tokens: outputTokens } = this.counts;
    const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = this.counts;
    const inputTokens = fresh + read + written;
    if (!price || inputTokens + outputTokens === 0) return { inputTokens, outputTokens, costUsd: null };
    const millionths =
      fresh * price.input + outputTokens * price.output + read * price.cacheRead + written * price.cacheWrite;
    return { inputTokens, outputTokens, costUsd: millionths / 1e6 };
  }

  /** A stream reports running totals, and may leave out or zero those that it gave earlier. */
  private note(json: string): void {
    if (!json.includes('"usage"')) return;
    const carrier = Carrier.safeParse(parseJson(json)).data;
    const counts = carrier?.usage ?? carrier?.message?.usage;
    for (const name of Counts.keyof().options) this.counts[name] = counts?.[name] || this.counts[name];
  }
}
