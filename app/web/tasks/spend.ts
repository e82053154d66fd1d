import { formatUsd } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';

/** Calls without a price never pass for free ones. */
export function formatSpend({ costUsd, unpricedCalls }: { costUsd: number | null; unpricedCalls?: number }): string {
  if (costUsd === null || (unpricedCalls && !costUsd)) return t('usage.unknown');
  return unpricedCalls ? t('usage.partlyUnknown', { amount: formatUsd(costUsd) }) : formatUsd(costUsd);
}
