import type { ReactNode } from 'react';
import { type ChangeSetSummary, type PassedLimit, RowStatus } from '../../contract/changes.ts';
import { formatNumber } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';

const KNOWN_FIELDS = [
  'bid',
  'budget',
  'price',
  'sale_price',
  'quantity',
  'state',
  'negative_exact',
  'negative_phrase',
] as const;

export function fieldName(field: string): string {
  const known = KNOWN_FIELDS.find((name) => name === field);
  return known ? t(`field.${known}`) : field;
}

const VERBS = ['Click', 'Submit', 'Change', 'Accept', 'Upload', 'Send'] as const;

/** The gate sums an action up as one of its verbs, and then the page's own words, which stay as they are. */
export function actionInWords(summary: string): string {
  const verb = VERBS.find((each) => summary.startsWith(`${each} `));
  return verb ? t(`action.${verb}`, { what: summary.slice(verb.length + 1) }) : summary;
}

export function limitInWords({ limit, bound = '', reached = '' }: PassedLimit): string {
  return t(`passed.${limit}`, { bound, reached });
}

const tones: Record<RowStatus | 'allowed', string> = {
  proposed: '',
  dropped: '',
  approved: 'accent',
  allowed: '',
  sent: 'accent',
  verified: 'ok',
  conflict: 'warning',
  unknown: 'warning',
  failed: 'error',
};

export function Outcome({ status, count }: { status: keyof typeof tones; count?: number }): ReactNode {
  return (
    <span className={`status ${tones[status]}`}>
      <i className="dot" /> {t(`row.${status}`)} {count && formatNumber(count)}
    </span>
  );
}

export function Counts({ set: { status, counts } }: { set: ChangeSetSummary }): ReactNode {
  if (status === 'denied' || status === 'withdrawn') return <span className="status">{t(`set.${status}`)}</span>;
  return (
    <span className="row activity">
      {RowStatus.options.map((name) => !!counts[name] && <Outcome key={name} status={name} count={counts[name]} />)}
    </span>
  );
}

/** Amounts show exactly as they are stored. */
export function BeforeAfter({ before, after }: { before: string | null; after: string | null }): ReactNode {
  return (
    <span className="shift">
      <span className="muted">{before === null ? '+' : `${before} →`}</span> <strong>{after}</strong>
    </span>
  );
}
