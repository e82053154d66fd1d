import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { Business } from '../../contract/business.ts';
import { t } from '../i18n/index.ts';
import { storeMatches, useStoreOf } from '../stores/store-picker.tsx';
import { Button } from '../ui/button.tsx';
import { InputFilter } from '../ui/filters.tsx';
import { Body, Page } from '../ui/page.tsx';
import { useParam } from '../ui/url.ts';
import { detailOf, Filters, useBusiness, useFilter } from './filter.tsx';
import { Summary } from './overview.tsx';
import { StoreRows } from './store-rows.tsx';
import { Days, Files, Products, Stock } from './views.tsx';

const STORES_A_PAGE = 50;

function Stores(business: Business): ReactNode {
  const [storeOf, [search = '']] = [useStoreOf(), useParam('search')];
  const [limit, setLimit] = useState(STORES_A_PAGE);
  const stores = business.stores
    .flatMap(({ store }) => storeOf(store) ?? [])
    .filter((store) => storeMatches(store, search));
  return (
    <>
      <StoreRows stores={stores} business={business} limit={limit} />
      {stores.length > limit && <Button onClick={() => setLimit(limit + STORES_A_PAGE)}>{t('showMore')}</Button>}
    </>
  );
}

const VIEWS = { products: Products, stores: Stores, days: Days, stock: Stock, files: Files };
type View = keyof typeof VIEWS;

/** A link to one of the lists lands on it, below the totals. */
function scrollToList(list: HTMLElement | null): void {
  if (new URLSearchParams(location.search).has('view')) list?.scrollIntoView({ block: 'start' });
}

function Lists({ business, isBusy }: { business: Business; isBusy: boolean }): ReactNode {
  const filter = useFilter();
  const [[asked], [figure]] = [useParam('view'), useParam('figure')];
  const needless = {
    products: filter.sku,
    stores: filter.store,
    days: business.days.length < 2,
    stock: false,
    files: false,
  };
  const views = (Object.keys(VIEWS) as View[]).filter((name) => !needless[name]);
  const view = views.find((name) => name === asked) ?? views[0]!;
  const List = VIEWS[view];
  return (
    <section className="stack lists dimmed-when-busy" aria-busy={isBusy} ref={scrollToList}>
      <div className="row spread filters">
        <nav className="tabs" aria-label={t('business.lists')}>
          {views.map((name) => (
            <Link
              key={name}
              href={detailOf(filter, { figure, view: name })}
              replace
              aria-current={name === view ? 'page' : undefined}
            >
              {t(`business.${name}`)}
              {name === 'stock' && !!business.stock?.count && <span className="count">{business.stock.count}</span>}
            </Link>
          ))}
        </nav>
        {view !== 'days' && (
          <InputFilter param="search" label={t(`business.search.${view === 'stock' ? 'products' : view}`)} />
        )}
      </div>
      <List {...business} />
    </section>
  );
}

/** All stores, a tag, a store or one product, for any period. */
export function BusinessPage(): ReactNode {
  const [filter, query] = [useFilter(), useBusiness()];
  const store = useStoreOf()(filter.store);
  const product = filter.sku && (query.data?.best.find(({ sku }) => sku === filter.sku)?.title ?? filter.sku);
  const parent = product
    ? store && { href: detailOf(filter, { sku: undefined }), label: store.name }
    : store && { href: detailOf(filter, { store: undefined }), label: t('nav.business') };
  const links = store
    ? [
        [
          `/stores/${store.slug}/costs${filter.sku ? `?search=${encodeURIComponent(filter.sku)}` : ''}`,
          t('store.costs'),
        ],
        [`/stores/${store.slug}/history`, t('store.history')],
      ]
    : [['/business/rates', t('rates.title')]];
  const actions = links.map(([href, label]) => (
    <Link key={label} href={href!} className="button">
      {label}
    </Link>
  ));
  return (
    <Page title={product || store?.name || t('nav.business')} parent={parent} actions={actions}>
      <Body key={`${filter.store} ${filter.sku}`}>
        <section className="section" aria-label={t('nav.business')}>
          <Filters business={query.data} />
          <Summary query={query} />
        </section>
        {query.data?.fetchedAt && <Lists business={query.data} isBusy={query.isPlaceholderData} />}
      </Body>
    </Page>
  );
}
