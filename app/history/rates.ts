import { hash } from 'node:crypto';
import { AppError } from '../contract/errors.ts';
import { NewRate, type Rates as ShownRates } from '../contract/history.ts';
import { type Amount, exact } from '../marketplaces/money.ts';
import { shifted } from '../platform/dates.ts';
import type { Database } from '../storage/database.ts';
import { say } from './messages.ts';

type RateSource = 'ecb' | 'peg' | 'own';
/** By day, how much of each currency one euro bought. */
export type EcbRates = Record<string, Record<string, number>>;

export interface Rate {
  factor: Amount;
  sources: RateSource[];
}

interface OwnRate {
  storeId: string | null;
  base: string;
  quote: string;
  from: string;
  rate: string;
}
type OwnRateKey = Omit<OwnRate, 'rate' | 'storeId'> & { storeId?: string | undefined };

/** Fixed by their central banks, and not published by the ECB. */
const PEGS = Object.entries({ AED: '3.6725', SAR: '3.75', QAR: '3.64', OMR: '0.3845', BHD: '0.376', JOD: '0.709' }).map(
  ([quote, rate]) => ({ base: 'USD', quote, rate }),
);
/** The ECB publishes nothing at weekends and on holidays. A rate older than this is not used. */
const MAX_AGE_DAYS = 7;
const ONE: Rate = { factor: exact(1), sources: [] };

function times(a: Rate, b: Rate): Rate {
  return { factor: a.factor.times(b.factor), sources: [...new Set([...a.sources, ...b.sources])] };
}

function inverse({ factor, sources }: Rate): Rate {
  return { factor: ONE.factor.div(factor), sources };
}

/** Exchange rates by day: the seller's own first, then pegs and the European Central Bank's. */
export class Rates {
  private cache: { own: OwnRate[]; digest: string; ecb: Map<string, Record<string, number> | undefined> } | undefined;

  constructor(
    private readonly database: Database,
    private readonly changed: () => void,
  ) {}

  /** Changes whenever any rate does. */
  get digest(): string {
    return this.loaded().digest;
  }

  get fetchedAt(): number | null {
    return this.database.prepare<[], number | null>('SELECT ratesFetchedAt FROM history_state').pluck().get() ?? null;
  }

  set fetchedAt(at: number | null) {
    this.database.prepare('UPDATE history_state SET ratesFetchedAt = ?').run(at);
  }

  /** `slugOf` gives undefined for a store whose rates are not to be shown. */
  list(slugOf: (storeId: string) => string | undefined): ShownRates {
    const { first, last } = this.database
      .prepare<[], { first: string | null; last: string }>('SELECT min(day) AS first, max(day) AS last FROM ecb_rates')
      .get()!;
    const own = this.loaded().own.flatMap(({ storeId, ...rate }) => {
      const store = storeId && slugOf(storeId);
      return store === undefined ? [] : { ...rate, store };
    });
    return { ecb: first ? { first, last, updatesDaily: this.fetchedAt !== null } : null, pegs: PEGS, own };
  }

  /** It replaces one for the same two currencies and day, in either direction. */
  set({ storeId, ...given }: OwnRateKey & { rate: string }): void {
    const { base, quote, from, rate } = NewRate.parse(given);
    if (base === quote) throw new AppError('invalid', say.sameCurrency());
    this.database.transaction(() => {
      this.delete({ storeId, base, quote, from });
      this.database
        .prepare('INSERT INTO own_rates VALUES (?, ?, ?, ?, ?)')
        .run(storeId ?? null, base, quote, from, rate);
    })();
    this.forget();
  }

  remove(key: OwnRateKey): void {
    if (!this.delete(key)) throw new AppError('not_found', say.noSuchRate());
    this.forget();
  }

  addEcb(rates: EcbRates): void {
    const insert = this.database.prepare('INSERT OR REPLACE INTO ecb_rates VALUES (?, ?)');
    this.database.transaction(() => {
      for (const [day, own] of Object.entries(rates)) insert.run(day, JSON.stringify(own));
    })();
    this.forget();
  }

  hasOwn(storeId: string): boolean {
    return this.loaded().own.some((each) => each.storeId === storeId);
  }

  /** What one `from` was worth in `to` on that day. */
  between(from: string, to: string, day: string, storeId?: string): Rate | undefined {
    if (from === to) return ONE;
    const ecb: Record<string, number> = { EUR: 1, ...this.ecbOn(day) };
    const own = this.loaded().own.filter((each) => each.from <= day && (each.storeId ?? storeId) === storeId);
    const steps = (currency: string): [string, Rate][] => {
      const known = [
        ...own.map((each) => ({ ...each, source: 'own' as const })),
        ...PEGS.map((each) => ({ ...each, source: 'peg' as const })),
      ];
      const found = new Map<string, Rate>();
      for (const { base, quote, rate, source } of known) {
        const [other, step] = [base === currency ? quote : base, { factor: exact(rate), sources: [source] }];
        if ([base, quote].includes(currency) && !found.has(other))
          found.set(other, base === currency ? step : inverse(step));
      }
      return [...found];
    };
    const [outward, inward] = [steps(from), steps(to)];
    const direct = outward.find(([currency]) => currency === to);
    if (direct) return direct[1];
    // Each side goes by the ECB if it can, and otherwise first to a currency that it is pegged or rated against.
    for (const [first, out] of [[from, ONE] as const, ...outward])
      for (const [last, back] of [[to, ONE] as const, ...inward]) {
        const [a, b] = [ecb[first], ecb[last]];
        const middle: Rate | undefined =
          first === last ? ONE : a && b ? { factor: exact(b).div(a), sources: ['ecb'] } : undefined;
        if (middle) return times(times(out, middle), inverse(back));
      }
    return undefined;
  }

  /** After a change, the removal of a store included. */
  forget(): void {
    this.cache = undefined;
    this.changed();
  }

  private delete({ storeId, base, quote, from }: OwnRateKey): boolean {
    const sql = `DELETE FROM own_rates WHERE storeId IS :storeId AND firstDay = :from
      AND base IN (:base, :quote) AND quote IN (:base, :quote)`;
    return this.database.prepare(sql).run({ storeId: storeId ?? null, base, quote, from }).changes > 0;
  }

  private ecbOn(day: string): Record<string, number> | undefined {
    const { ecb } = this.loaded();
    if (!ecb.has(day)) {
      const json = this.database
        .prepare<string[], string>('SELECT rates FROM ecb_rates WHERE day BETWEEN ? AND ? ORDER BY day DESC LIMIT 1')
        .pluck()
        .get(shifted(day, -MAX_AGE_DAYS), day);
      ecb.set(day, json ? JSON.parse(json) : undefined);
    }
    return ecb.get(day);
  }

  private loaded(): NonNullable<Rates['cache']> {
    if (this.cache) return this.cache;
    // The best first: a store's own, and then the latest.
    const own = this.database
      .prepare<[], OwnRate>(
        'SELECT storeId, base, quote, firstDay AS "from", rate FROM own_rates ORDER BY storeId IS NULL, firstDay DESC, base',
      )
      .all();
    const ecb = this.database.prepare<[], string>('SELECT day || rates FROM ecb_rates ORDER BY day').pluck().all();
    return (this.cache = { own, digest: hash('sha256', JSON.stringify(own) + ecb.join()), ecb: new Map() });
  }
}
