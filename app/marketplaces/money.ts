import { Decimal } from 'decimal.js';

export type Amount = Decimal;
const Exact = Decimal.clone({ precision: 40, rounding: Decimal.ROUND_HALF_UP });

export function exact(value: Decimal.Value): Amount {
  return new Exact(value);
}

export const ZERO: Amount = exact(0);

export function sum<T>(items: T[], amountOf: (item: T) => Amount): Amount {
  return items.reduce((total, item) => total.plus(amountOf(item)), ZERO);
}

const TEN_THOUSANDTHS = 10_000;

/** Exact totals of cells, by number. Many times faster than adding amounts: what fits is counted in ten-thousandths. */
export class Sums {
  private wholes = new Float64Array(8);
  private rests: Map<number, Amount> | undefined;

  add(number: number, cell: number): this {
    const scaled = Math.round(cell * TEN_THOUSANDTHS);
    if (number >= this.wholes.length) this.grow(number);
    const whole = this.wholes[number]! + scaled;
    if (scaled / TEN_THOUSANDTHS === cell && Math.abs(scaled) < 1e15 && Number.isSafeInteger(whole))
      this.wholes[number] = whole;
    else (this.rests ??= new Map()).set(number, (this.rests.get(number) ?? ZERO).plus(cell));
    return this;
  }

  private grow(number: number): void {
    const old = this.wholes;
    (this.wholes = new Float64Array(number * 2)).set(old);
  }

  total(number: number): Amount {
    return exact(`${this.wholes[number] ?? 0}e-4`).plus(this.rests?.get(number) ?? ZERO);
  }

  toNumber(number: number): number {
    return this.rests ? this.total(number).toNumber() : (this.wholes[number] ?? 0) / TEN_THOUSANDTHS;
  }
}

/** The exact product of a price and a count, as a cell would give it. */
export function product(price: number, count: number): number {
  const scaled = Math.round(price * TEN_THOUSANDTHS);
  const fits = scaled / TEN_THOUSANDTHS === price && Number.isInteger(count) && Math.abs(scaled * count) < 1e15;
  return fits ? (scaled * count) / TEN_THOUSANDTHS : exact(price).times(count).toNumber();
}

const DECIMALS: Record<string, number> = { JPY: 0, KRW: 0, VND: 0, CLP: 0, KWD: 3, OMR: 3, BHD: 3, JOD: 3, TND: 3 };

export function decimalsOf(currency: string | null): number {
  return DECIMALS[currency ?? ''] ?? 2;
}

export function money(amount: Amount, currency: string | null): string {
  const text = amount.toFixed(decimalsOf(currency));
  return text[0] === '-' && !Number(text) ? text.slice(1) : text;
}

export function ratio(part: Amount, whole: Amount): string | null {
  return whole.isZero() ? null : part.div(whole).toFixed(4);
}

export function percent(fraction: Decimal.Value): string {
  return `${exact(fraction).times(100).toDecimalPlaces(1).toString()}%`;
}

const SIGNS: Record<string, string> = {
  USD: '$ US$',
  CAD: '$ C$ CA$ CDN$',
  MXN: '$ MX$',
  AUD: '$ A$ AU$',
  SGD: '$ S$',
  BRL: 'R$',
  GBP: '£',
  ZAR: 'R',
  EUR: '€',
  SEK: 'kr kr.',
  PLN: 'zł',
  TRY: '₺ TL',
  INR: '₹ Rs Rs.',
  JPY: '¥ JP¥ 円',
  CNY: '¥ CN¥ 元 RMB',
  AED: 'د.إ د.إ.',
  SAR: 'SR ر.س ر.س.',
  EGP: 'E£ ج.م ج.م.',
  IDR: 'Rp Rp.',
  MYR: 'RM',
  PHP: '₱',
  THB: '฿ บาท',
  TWD: 'NT$',
  VND: '₫ đ',
};

/** The currencies that a sign or code can stand for. */
export function currenciesOfSign(sign: string): string[] {
  const found = Object.keys(SIGNS).filter((currency) => SIGNS[currency]?.split(' ').includes(sign));
  return found.length ? found : [sign];
}

/** Those that all these signs can stand for. None if there is no sign. */
export function currenciesOfSigns(signs: string[]): string[] {
  const [first = [], ...others] = signs.map(currenciesOfSign);
  return first.filter((currency) => others.every((each) => each.includes(currency)));
}
