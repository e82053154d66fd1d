import { Readable } from 'node:stream';
import { fetch } from 'undici';
import type { FileReader } from '../analysis/reader.ts';
import { AppError, messageOf } from '../contract/errors.ts';
import { awakeTimeout } from '../platform/clock.ts';
import { log } from '../platform/log.ts';
import { dispatcherFor } from '../platform/outbound.ts';
import type { SettingsFile } from '../storage/settings.ts';
import { joined } from '../tables/bytes.ts';
import { say } from './messages.ts';
import type { Rates } from './rates.ts';
import type { Jobs } from './reading/child.ts';

const HOUR_MS = 3600_000;
const FRESH_HOURS = 12;
const TIMEOUT_MS = 60_000;

/** Brings in the European Central Bank's rates. Nothing is fetched until a person has asked once. */
export class EcbUpdates {
  private readonly timer = setInterval(() => this.fetchIfDue(), HOUR_MS).unref();

  constructor(
    private readonly rates: Rates,
    private readonly reader: FileReader<Jobs>,
    private readonly settings: SettingsFile,
  ) {
    this.fetchIfDue();
  }

  async import(file: { name: string; content: Buffer }): Promise<void> {
    this.rates.addEcb(await this.reader.read('rates', file));
  }

  async fetch(): Promise<void> {
    const url = new URL(this.settings.get('history.ratesUrl'));
    let content: Buffer;
    try {
      const response = await fetch(url, { dispatcher: dispatcherFor(url), signal: awakeTimeout(TIMEOUT_MS) });
      if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
      content = await joined(Readable.fromWeb(response.body));
    } catch (error) {
      throw new AppError('unavailable', say.ratesUnreachable({ host: url.host, cause: messageOf(error) }));
    }
    await this.import({ name: url.href, content });
    this.rates.fetchedAt = Date.now();
  }

  close(): void {
    clearInterval(this.timer);
  }

  private fetchIfDue(): void {
    const { fetchedAt } = this.rates;
    if (fetchedAt === null || Date.now() - fetchedAt < FRESH_HOURS * HOUR_MS) return;
    this.fetch().catch((error: unknown) => log.warn({ err: error }, 'The ECB’s rates were not fetched'));
  }
}
