import { language, t } from './index.ts';

export function formatNumber(value: number, options?: Intl.NumberFormatOptions): string {
  return new Intl.NumberFormat(language(), options).format(value);
}

export function formatCompact(value: number): string {
  return formatNumber(value, { notation: 'compact', maximumFractionDigits: 1 });
}

export function formatUsd(value: number): string {
  if (value > 0 && value < 0.01) return `<${formatUsd(0.01)}`;
  return formatNumber(value, { style: 'currency', currency: 'USD' });
}

export function formatMoney(
  amount: number | string,
  currency: string | null,
  options?: Intl.NumberFormatOptions,
): string {
  const style = currency ? ({ style: 'currency', currency, currencyDisplay: 'narrowSymbol' } as const) : {};
  return formatNumber(Number(amount), { ...style, signDisplay: 'negative', ...options });
}

export function formatPercent(fraction: number): string {
  return formatNumber(fraction, { style: 'percent', minimumFractionDigits: 1, signDisplay: 'negative' });
}

/** Names the first `most`, and counts the rest of `count`. */
export function formatList(items: string[], most = items.length, count = items.length): string {
  const rest = count > most ? [t('business.andMore', { count: count - most })] : [];
  return new Intl.ListFormat(language()).format([...items.slice(0, most), ...rest]);
}

/** Such as `+20%`, or nothing unless both are amounts. */
export function formatStep(before: string | null, after: string | null): string | undefined {
  const step = Number(after) / Number(before) - 1;
  if (!after || !Number.isFinite(step)) return undefined;
  return formatNumber(step, { style: 'percent', signDisplay: 'exceptZero' });
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${formatNumber(bytes / 1024 ** power, { maximumFractionDigits: 1 })} ${['B', 'KB', 'MB', 'GB'][power]}`;
}

export function formatInstant(at: string): string {
  return new Date(at).toLocaleString(language(), { dateStyle: 'medium', timeStyle: 'short' });
}

export function formatDay(day: string, more?: Intl.DateTimeFormatOptions): string {
  return new Date(day).toLocaleDateString(language(), { month: 'short', day: 'numeric', timeZone: 'UTC', ...more });
}

/** With its years only where it reaches far back. */
export function formatSpan({ start, end }: { start: string; end: string }): string {
  const year = Date.now() - Date.parse(start) > 300 * 86_400_000 ? 'numeric' : undefined;
  return [...new Set([start, end])].map((day) => formatDay(day, { year })).join(' – ');
}

export function formatAge(at: string, now: number): string {
  const minutes = Math.max(0, Math.floor((now - Date.parse(at)) / 60_000));
  const relative = new Intl.RelativeTimeFormat(language(), { numeric: 'auto', style: 'narrow' });
  if (minutes < 1) return t('justNow');
  if (minutes < 60) return relative.format(-minutes, 'minute');
  if (minutes < 1440) return relative.format(-Math.floor(minutes / 60), 'hour');
  // Without its year, a day of long ago would pass for a recent one.
  const isOld = minutes > 300 * 1440;
  return new Date(at).toLocaleDateString(language(), { month: 'short', [isOld ? 'year' : 'day']: 'numeric' });
}

/** People type percentages; the server keeps fractions. */
export function asPercent(share: number): number {
  return Number((share * 100).toPrecision(12));
}

export function asShare(percent: number): number {
  return Number((percent / 100).toPrecision(12));
}

/** Calls without a price never pass for free ones. */
export function formatSpend({ costUsd, unpricedCalls }: { costUsd: number | null; unpricedCalls?: number }): string {
  if (costUsd === null || (unpricedCalls && !costUsd)) return t('usage.unknown');
  return unpricedCalls ? t('usage.partlyUnknown', { amount: formatUsd(costUsd) }) : formatUsd(costUsd);
}
