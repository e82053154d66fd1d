import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Business } from '../../contract/business.ts';
import type { ProfitRow } from '../../contract/history.ts';
import type { Store } from '../../contract/stores.ts';
import { Figure } from '../business/figures.tsx';
import { detailOf, Filters, useBusiness, useFilter } from '../business/filter.tsx';
import { Summary } from '../business/overview.tsx';
import { DaysLeft, ProductName, stockFacts } from '../business/products.tsx';
import { StoreRows } from '../business/store-rows.tsx';
import { t } from '../i18n/index.ts';
import { PauseAll } from '../stores/pause.tsx';
import { Section } from '../ui/page.tsx';

const STORES_SHOWN = 10;

interface ShortlistProps {
  title: string;
  href: string;
  count?: number;
  empty: string;
  rows: { key: string; name: ReactNode; value: ReactNode; detail: ReactNode }[];
}

function Shortlist({ title, href, count, empty, rows }: ShortlistProps): ReactNode {
  return (
    <section className="card list">
      <Link href={href} className="item">
        <h2 className="grow">{title}</h2>
        {!!count && <span className="count">{count}</span>}
        <ChevronRight className="muted" />
      </Link>
      {rows.map(({ key, name, value, detail }) => (
        <div key={key} className="item">
          {name}
          <span className="number">
            {value}
            <small>{detail}</small>
          </span>
        </div>
      ))}
      {rows.length === 0 && <p className="item muted">{empty}</p>}
    </section>
  );
}

function Shortlists({ best, worst, stock, stores, currency }: Business): ReactNode {
  const filter = useFilter();
  const productRows = (rows: ProfitRow[]): ShortlistProps['rows'] =>
    rows.map((row) => ({
      key: `${row.store} ${row.sku}`,
      name: <ProductName {...row} />,
      value: <Figure of={row} name="profit" currency={currency} rounded />,
      detail: row.unitsWithoutCost
        ? t('business.noCost')
        : row.margin !== null && <Figure of={row} unmarked name="margin" currency={currency} />,
    }));
  const none = t('business.noProducts');
  const enough =
    stock?.storesChecked === stores.length
      ? t('stock.enough')
      : t('stock.enoughIn', { count: stock?.storesChecked ?? 0 });
  return (
    <div className="shortlists">
      <Shortlist
        title={t('business.best')}
        href={detailOf(filter, { view: 'products' })}
        empty={none}
        rows={productRows(best)}
      />
      <Shortlist
        title={t('business.worst')}
        href={detailOf(filter, { view: 'products', order: 'rising' })}
        empty={none}
        rows={productRows(worst)}
      />
      <Shortlist
        title={t('stock.title')}
        href={detailOf(filter, { view: 'stock' })}
        count={stock?.count}
        empty={stock ? enough : t('stock.unknown')}
        rows={(stock?.first ?? []).map((row) => ({
          key: `${row.store} ${row.marketplace} ${row.sku}`,
          name: <ProductName {...row} />,
          value: <DaysLeft {...row} />,
          detail: stockFacts(row),
        }))}
      />
    </div>
  );
}

export function BusinessSections({ stores }: { stores: Store[] }): ReactNode {
  const [filter, query] = [useFilter(), useBusiness()];
  const business = query.data;
  const shown = business ? stores.filter(({ slug }) => business.stores.some(({ store }) => store === slug)) : stores;
  const isBlank = business?.fetchedAt === null && !filter.store && !filter.tag;
  return (
    <>
      <Section title={t('nav.business')} actions={!isBlank && <Filters business={business} />}>
        <Summary query={query} />
      </Section>
      <div className="sections dimmed-when-busy" aria-busy={query.isPlaceholderData}>
        <Section title={t('nav.stores')} actions={<PauseAll stores={stores} />}>
          <StoreRows stores={shown} business={business} limit={STORES_SHOWN} />
          {shown.length > STORES_SHOWN && (
            <Link href={business?.fetchedAt ? detailOf(filter, { view: 'stores' }) : '/stores'} className="button">
              {t('home.allStores', { count: shown.length })}
            </Link>
          )}
        </Section>
        {business?.fetchedAt && <Shortlists {...business} />}
      </div>
    </>
  );
}
