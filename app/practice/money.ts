import { COUNTRIES, type Country, Refusal } from './model.ts';

export function decimal(cents: number): string {
  return (cents / 100).toFixed(2);
}

/** As the country writes it: `$1,234.56` or `1.234,56 €`. */
export function money(cents: number, country: Country): string {
  const { locale, currency } = COUNTRIES[country];
  return (cents / 100).toLocaleString(locale, { style: 'currency', currency });
}

export const LIMITS = {
  bid: { min: 2, max: 100_000 },
  budget: { min: 100, max: 100_000_000 },
  price: { min: 1, max: 1_000_000 },
};

export function parseAmount(text: string, kind: keyof typeof LIMITS): number {
  const { min, max } = LIMITS[kind];
  const cents = /^\d+([.,]\d{1,2})?$/.test(text) ? Math.round(Number(text.replace(',', '.')) * 100) : Number.NaN;
  if (cents >= min && cents <= max) return cents;
  throw new Refusal(`"${text}" is not a ${kind} between ${decimal(min)} and ${decimal(max)}.`);
}

export function sum<T>(items: T[], amount: (item: T) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}
