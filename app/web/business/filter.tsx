import { keepPreviousData, type UseQueryResult } from '@tanstack/react-query';
import { Download, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useSearch } from 'wouter/use-browser-location';
import { type Business, type BusinessFilter, DEFAULT_PERIOD } from '../../contract/business.ts';
import type { Span } from '../../contract/history.ts';
import { useApi } from '../api/cache.ts';
import { urlOf } from '../api/client.ts';
import { CurrencyOptions } from '../history/currencies.tsx';
import { t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { NamedOptions, Options } from '../ui/form.tsx';
import { useParam } from '../ui/url.ts';

const PERIODS = [
  'yesterday',
  'last 7 days',
  DEFAULT_PERIOD,
  'last 90 days',
  'this month',
  'last month',
  'this year',
] as const;
const CUSTOM = 'custom';

/** It lives in the URL. The currency last chosen in this browser holds where the URL names none. */
export function useFilter(): BusinessFilter {
  const params = new URLSearchParams(useSearch());
  const [store, tag, sku] = ['store', 'tag', 'sku'].map((name) => params.get(name) || undefined);
  const currency = params.get('currency') || localStorage.getItem('currency') || undefined;
  return { period: params.get('period') || DEFAULT_PERIOD, currency, store, tag, sku };
}

/** The business page for this filter, with some of it changed. */
export function detailOf(filter: BusinessFilter, changes: Record<string, string | undefined> = {}): string {
  const given = Object.entries({ ...filter, ...changes }).filter(([, value]) => value && value !== DEFAULT_PERIOD);
  return `/business${given.length ? `?${new URLSearchParams(given as string[][]).toString()}` : ''}`;
}

function PeriodFilter({ shown }: { shown?: Span }): ReactNode {
  const [period = DEFAULT_PERIOD, setPeriod] = useParam('period');
  const isPreset = PERIODS.some((each) => each === period);
  const [draft, setDraft] = useState<Span & { of: string }>();
  const span = draft?.of === period ? draft : (shown ?? { start: '', end: '' });
  // A date is typed a digit at a time, so the period follows only once both ends make sense.
  const type = (change: Partial<Span>): void => {
    const { start, end } = { ...span, ...change };
    const next = start >= '2000' && start <= end && end.length === start.length ? `${start}..${end}` : period;
    setDraft({ start, end, of: next });
    setPeriod(next);
  };
  return (
    <>
      <select
        aria-label={t('business.period')}
        value={isPreset ? period : CUSTOM}
        onChange={({ target: { value } }) => (value === CUSTOM ? type({}) : setPeriod(value))}
      >
        <Options of={[...PERIODS, CUSTOM]} name={(each) => t(`period.${each}`)} />
      </select>
      {!isPreset &&
        (['start', 'end'] as const).map((side) => (
          <input
            key={side}
            type="date"
            aria-label={t(`period.${side}`)}
            value={span[side]}
            onChange={({ target }) => type({ [side]: target.value })}
          />
        ))}
    </>
  );
}

function StoresFilter(): ReactNode {
  const stores = useApi('listStores', {}).data ?? [];
  const [[store, setStore], [tag, setTag]] = [useParam('store'), useParam('tag')];
  const tags = [...new Set(stores.flatMap((each) => each.tags))].sort();
  const choose = (value: string): void => {
    const isTag = value.startsWith('#');
    setTag(isTag ? value.slice(1) : undefined);
    setStore(isTag ? undefined : value);
  };
  return (
    <select
      aria-label={t('nav.stores')}
      value={store ?? (tag ? `#${tag}` : '')}
      onChange={({ target }) => choose(target.value)}
    >
      <option value="">{t('allStores')}</option>
      <NamedOptions of={tags.map((each) => ({ id: `#${each}`, name: t('business.tagged', { tag: each }) }))} />
      <NamedOptions of={stores.map(({ slug, name }) => ({ id: slug, name }))} />
    </select>
  );
}

export function Filters({ business }: { business?: Business }): ReactNode {
  const filter = useFilter();
  const [[, setCurrency], [sku, setSku]] = [useParam('currency'), useParam('sku')];
  const chooseCurrency = (currency: string): void => {
    localStorage.setItem('currency', currency);
    setCurrency(currency);
  };
  return (
    <div className="row filters business-filters">
      <PeriodFilter shown={business?.period} />
      <StoresFilter />
      <select
        className="currency"
        aria-label={t('business.currency')}
        value={filter.currency ?? business?.currency ?? 'USD'}
        onChange={({ target }) => chooseCurrency(target.value)}
      >
        <CurrencyOptions />
      </select>
      {sku && (
        <Button aria-label={t('business.allProducts')} onClick={() => setSku()}>
          <span className="clip">{sku}</span> <X />
        </Button>
      )}
      <a href={urlOf('exportBusiness', filter)} download className="button" aria-label={t('ledger.export')}>
        <Download /> <span className="not-on-phone">{t('ledger.export')}</span>
      </a>
    </div>
  );
}

/** The last figures stay, dimmed, while those of another filter load. */
export function useBusiness(): UseQueryResult<Business> {
  return useApi('getBusiness', useFilter(), { placeholderData: keepPreviousData });
}
