import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Business } from '../../contract/business.ts';
import { formatDay, formatList, formatMoney, formatNumber, formatSpan } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { useMarketplaceName } from '../stores/accounts.tsx';
import { useStoreOf } from '../stores/store-picker.tsx';
import { More } from '../ui/more.tsx';
import { Note } from '../ui/note.tsx';
import { Time } from '../ui/time.tsx';

const MOST_SPANS = 3;
const STALE_MS = 3 * 86_400_000;

interface StoreProblem {
  store: string;
  text: string;
}

/** One store's problem is spelt out. Those of several stores unfold, each with a way to mend it. */
function StoreProblems(props: { title: string; problems: StoreProblem[]; tab: string; action: string }): ReactNode {
  const { title, problems, tab, action } = props;
  const storeOf = useStoreOf();
  const lines = problems.map(({ store, text }) => (
    <p key={store}>
      {t('business.inStore', { store: storeOf(store)?.name ?? store, text })}{' '}
      <Link href={`/stores/${store}/${tab}`} className="link">
        {action}
      </Link>
    </p>
  ));
  if (!lines.length) return null;
  return (
    <Note level="warning" title={title}>
      {lines.length > 2 ? (
        <More label={t('business.showStores', { count: lines.length })}>
          <div className="problems" tabIndex={0}>
            {lines}
          </div>
        </More>
      ) : (
        lines
      )}
    </Note>
  );
}

function Gaps({ business: { gaps, stores } }: { business: Business }): ReactNode {
  const marketplaceName = useMarketplaceName();
  const problems = stores.flatMap(({ store }) => {
    const own = gaps.filter((gap) => gap.store === store);
    const spansOf = ({ days }: (typeof own)[number]): string => formatList(days.map(formatSpan), MOST_SPANS);
    // Where the sales are missing too, the same days are named once.
    const told = own.filter(
      (gap) =>
        gap.of === 'sales' ||
        !own.some(
          (other) => other.of === 'sales' && other.marketplace === gap.marketplace && spansOf(other) === spansOf(gap),
        ),
    );
    const texts = told.map((gap) =>
      t(`gap.${gap.of}`, { place: marketplaceName(gap.marketplace ?? ''), days: spansOf(gap) }),
    );
    return texts.length ? { store, text: texts.join(' ') } : [];
  });
  const title = t('business.gaps', { count: problems.length });
  return <StoreProblems title={title} problems={problems} tab="history" action={t('history.add')} />;
}

/** All that keeps the figures from being whole. */
export function Shortfalls({ business }: { business: Business }): ReactNode {
  const { missingCosts, leftOut, warnings, currency } = business;
  const costs = missingCosts.map(({ store, count, first }) => ({
    store,
    text: formatList(first, first.length, count),
  }));
  return (
    <div className="shortfalls">
      {leftOut.map((each) => (
        <Note key={each.currency} level="warning">
          {t('business.leftOut', {
            sales: formatMoney(each.sales, each.currency, { currencyDisplay: 'symbol' }),
            from: each.currency,
            to: currency ?? '',
          })}{' '}
          <Link href="/business/rates" className="link">
            {t('business.addRate')}
          </Link>
        </Note>
      ))}
      <Gaps business={business} />
      <StoreProblems
        title={t('business.missingCosts', { count: missingCosts.reduce((total, { count }) => total + count, 0) })}
        problems={costs}
        tab="costs"
        action={t('business.addCosts')}
      />
      {warnings.map((warning) => (
        <Note key={warning} level="warning">
          {warning}
        </Note>
      ))}
    </div>
  );
}

/** How fresh the figures are, and by which rates. */
export function Provenance({ business }: { business: Business }): ReactNode {
  const { stores, fetchedAt, rates, currency, practiceLeftOut } = business;
  const lastDays = stores.flatMap(({ lastDay }) => lastDay ?? []).sort();
  const [oldest, newest] = [lastDays[0], lastDays.at(-1)];
  const behind = lastDays.filter((day) => day !== newest).length;
  const isStale = oldest && Date.now() - Date.parse(oldest) > STALE_MS;
  const rate = (text: string): string => formatNumber(Number(text), { maximumSignificantDigits: 5 });
  return (
    <small className="row provenance">
      {newest && (
        <span className={isStale && !behind ? 'warning' : undefined}>
          {t('business.upTo', { day: formatDay(newest) })}
        </span>
      )}
      {oldest && behind > 0 && (
        <span className="warning">{t('business.behind', { count: behind, day: formatDay(oldest) })}</span>
      )}
      {fetchedAt && (
        <span>
          {t('business.updated')} <Time at={fetchedAt} />
        </span>
      )}
      {isStale && (
        <Link href="/schedules/new?daily=1" className="link">
          {t('history.keepFresh')}
        </Link>
      )}
      {rates.map(({ currency: from, sources, first, last }) => (
        <Link key={from} href="/business/rates" className="underlined">
          {t('business.rate', {
            from,
            to: currency ?? '',
            rate: [...new Set([rate(first.rate), rate(last.rate)])].join(' → '),
            sources: formatList(sources.map((source) => t(`rate.${source}`))),
          })}
        </Link>
      ))}
      {practiceLeftOut && <span>{t('business.practiceLeftOut')}</span>}
    </small>
  );
}
