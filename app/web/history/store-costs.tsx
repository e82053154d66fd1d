import { Coins, Download, SearchX, Upload } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { COSTED_PERIOD } from '../../contract/business.ts';
import type { Cost } from '../../contract/history.ts';
import { looseName } from '../../contract/names.ts';
import { useApi } from '../api/cache.ts';
import { api, urlOf } from '../api/client.ts';
import { formatDay, formatList, formatMoney } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { AddButton, Button, EditButton } from '../ui/button.tsx';
import { RemoveButton } from '../ui/dialog.tsx';
import { InputFilter } from '../ui/filters.tsx';
import { Note } from '../ui/note.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useEditing, useParam } from '../ui/url.ts';
import { CostBlanks, CostDialog, ImportCosts } from './cost-forms.tsx';

const PAGE = 100;

function keyOf({ sku, from }: Cost): string {
  return `${sku} ${from ?? ''}`;
}

function CostRow({
  store,
  cost,
  title,
  onEdit,
}: {
  store: string;
  cost: Cost;
  title?: string | null;
  onEdit: () => void;
}): ReactNode {
  const { sku, from, currency } = cost;
  const since = from ? t('costs.since', { day: formatDay(from, { year: 'numeric' }) }) : t('costs.always');
  return (
    <div className="item">
      <span className="product">
        <span className="clip">{sku}</span>
        <small className="clip">{title}</small>
      </span>
      <span className="number">
        {formatMoney(cost.cost, currency, { currencyDisplay: 'code', maximumFractionDigits: 6 })}
        <small>{since}</small>
      </span>
      <EditButton name={`${sku} (${since})`} onClick={onEdit} />
      <RemoveButton
        name={`${sku} (${since})`}
        consequence={t('costs.remove.hint')}
        run={() => api.removeCost({ store, sku, from: from ?? undefined })}
      />
    </div>
  );
}

export function StoreCosts({ store }: { store: string }): ReactNode {
  const query = useApi('listCosts', { store });
  const profit = useApi('getProfit', { stores: [store], period: COSTED_PERIOD, by: 'sku' }).data;
  const editing = useEditing(query.data, keyOf);
  const [[importing, setImporting], [search = '']] = [useParam('import'), useParam('search')];
  const [limit, setLimit] = useState(PAGE);
  const titles = new Map(profit?.rows.map(({ sku, title }) => [sku, title]));
  const matches = ({ sku }: { sku?: string | null }): boolean =>
    looseName(`${sku} ${titles.get(sku) ?? ''}`).includes(looseName(search));
  const currency = query.data?.[0]?.currency ?? profit?.currency ?? 'USD';
  const uncosted = (query.data && profit?.rows.filter((row) => row.sku && row.unitsWithoutCost)) ?? [];
  // A cost that holds from the start is missing only where its currency has no rate.
  const fromTheStart = new Set(query.data?.flatMap(({ sku, from }) => (from ? [] : sku)));
  const unrated = uncosted.flatMap(({ sku }) => (fromTheStart.has(sku!) ? sku! : []));
  const blanks = uncosted
    .filter((row) => !fromTheStart.has(row.sku!) && matches(row))
    .sort((a, b) => b.unitsWithoutCost - a.unitsWithoutCost);
  const list = (all: Cost[]): ReactNode => {
    const costs = all.filter(matches);
    return (
      <>
        <div className="card list">
          {costs.slice(0, limit).map((cost) => (
            <CostRow
              key={keyOf(cost)}
              store={store}
              cost={cost}
              title={titles.get(cost.sku)}
              onEdit={() => editing.edit(cost)}
            />
          ))}
          {all.length === 0 && <Empty icon={Coins} title={t('costs.empty')} hint={t('costs.empty.hint')} />}
          {all.length > 0 && costs.length === 0 && <Empty icon={SearchX} title={t('business.noProducts')} />}
        </div>
        {costs.length > limit && <Button onClick={() => setLimit(limit * 3)}>{t('showMore')}</Button>}
      </>
    );
  };
  return (
    <Body narrow>
      <div className="row filters">
        <InputFilter param="search" label={t('business.search.products')} />
        <Button tone="primary" icon={Upload} onClick={() => setImporting('1')}>
          {t('costs.import')}
        </Button>
        <AddButton verb={t('costs.add')} onClick={editing.add} />
        <a href={urlOf('exportCosts', { store })} download className="button">
          <Download /> {t('ledger.export')}
        </a>
      </div>
      {unrated.length > 0 && (
        <Note level="warning">
          {t('costs.unrated', { skus: formatList(unrated, 5) })}{' '}
          <Link href="/business/rates" className="link">
            {t('business.addRate')}
          </Link>
        </Note>
      )}
      {blanks.length > 0 && <CostBlanks store={store} currency={currency} products={blanks} />}
      <Section title={t('costs.title')} hint={t('costs.hint')}>
        <Loaded query={query}>{list}</Loaded>
      </Section>
      {editing.open && (
        <CostDialog key={currency} store={store} currency={currency} like={editing.item} onClose={editing.close} />
      )}
      {importing && <ImportCosts store={store} onClose={() => setImporting()} />}
    </Body>
  );
}
