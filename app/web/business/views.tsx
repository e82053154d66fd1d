import { keepPreviousData, type UseQueryResult } from '@tanstack/react-query';
import { FileSearch, type LucideIcon, PackageCheck, PackageSearch } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { type Business, type BusinessFilter, byFigure, MOST_LISTED, SortKey } from '../../contract/business.ts';
import type { ProfitFigures } from '../../contract/history.ts';
import { useApi } from '../api/cache.ts';
import { formatDay, formatMoney, formatNumber, formatSpan } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { useStoreOf } from '../stores/store-picker.tsx';
import { Button } from '../ui/button.tsx';
import { useSettled } from '../ui/settled.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { Table } from '../ui/text.tsx';
import { useParam } from '../ui/url.ts';
import { Figure } from './figures.tsx';
import { detailOf, useFilter } from './filter.tsx';
import { DaysLeft, ProductName } from './products.tsx';
import { SortHeading, type Sorting, useSorting } from './sorting.tsx';

const PAGE = 50;
const KEEP = { placeholderData: keepPreviousData };
/** Profit and sales first, since a phone shows no more without scrolling. */
const COLUMNS = [...new Set<SortKey>(['profit', 'sales', 'margin', ...SortKey.options])];
const TRACED = ['sales', 'refunds', 'fees', 'ads'] as const;

function useListing(): [BusinessFilter & { search?: string; limit: number }, more: () => void] {
  const [limit, setLimit] = useState(PAGE);
  return [
    { ...useFilter(), search: useSettled(useParam('search')[0]), limit },
    () => setLimit(Math.min(MOST_LISTED, limit * 3)),
  ];
}

interface ListingProps<Row> {
  query: UseQueryResult<{ rows: Row[]; count: number }>;
  more: () => void;
  empty: [icon: LucideIcon, title: string];
  children: (rows: Row[]) => ReactNode;
}

function Listing<Row>({ query, more, empty: [icon, title], children }: ListingProps<Row>): ReactNode {
  return (
    <Loaded query={query}>
      {({ rows, count }) => (
        <div className="stack tight figures wide dimmed-when-busy" aria-busy={query.isPlaceholderData}>
          {count ? children(rows) : <Empty icon={icon} title={title} />}
          {rows.length < count && (
            <div className="row">
              {rows.length < MOST_LISTED && <Button onClick={more}>{t('showMore')}</Button>}
              <small>{t('files.rows', { shown: formatNumber(rows.length), total: formatNumber(count) })}</small>
            </div>
          )}
        </div>
      )}
    </Loaded>
  );
}

interface FigureTableProps {
  heading: string;
  rows: { key: string; name: ReactNode; figures: ProfitFigures | null }[];
  sorting: Sorting;
  currency: string | null;
}

function FigureTable({ heading, rows, sorting, currency }: FigureTableProps): ReactNode {
  return (
    <Table>
      <thead>
        <tr>
          <th>{heading}</th>
          {COLUMNS.map((name) => (
            <SortHeading key={name} name={name} sorting={sorting} />
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ key, name, figures }) => (
          <tr key={key}>
            <td className="subject">{name}</td>
            {COLUMNS.map((column) => (
              <td key={column} className="number">
                <Figure
                  of={figures}
                  name={column}
                  currency={currency}
                  unmarked={column !== 'sales' && column !== 'profit'}
                />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

export function Products({ currency }: Business): ReactNode {
  const [[listing, more], sorting] = [useListing(), useSorting('profit')];
  const query = useApi('listProductProfit', { ...listing, sort: sorting.sort, order: sorting.order }, KEEP);
  return (
    <Listing query={query} more={more} empty={[PackageSearch, t('business.noProducts')]}>
      {(rows) => (
        <FigureTable
          heading={t('business.product')}
          rows={rows.map((row) => ({ key: `${row.store} ${row.sku}`, name: <ProductName {...row} />, figures: row }))}
          sorting={sorting}
          currency={currency}
        />
      )}
    </Listing>
  );
}

export function Days({ days, currency }: Business): ReactNode {
  const [filter, sorting] = [useFilter(), useSorting()];
  const compare = sorting.sort && byFigure(sorting.sort, sorting.order);
  const rows = days.toReversed().map(({ day, figures }) => ({
    key: day,
    name: <Link href={detailOf(filter, { period: day })}>{formatDay(day, { weekday: 'short' })}</Link>,
    figures,
  }));
  if (compare) rows.sort((a, b) => compare(a.figures, b.figures));
  return (
    <div className="figures wide">
      <FigureTable heading={t('business.day')} rows={rows} sorting={sorting} currency={currency} />
    </div>
  );
}

function Headings({ first, numbers }: { first: string[]; numbers: string[] }): ReactNode {
  return (
    <thead>
      <tr>
        {[...first, ...numbers].map((label, place) => (
          <th key={label} className={place < first.length ? undefined : 'number'}>
            {label}
          </th>
        ))}
      </tr>
    </thead>
  );
}

export function Stock({ stock }: Business): ReactNode {
  const [listing, more] = useListing();
  const numbers = (['lasts', 'available', 'inbound', 'dailyUnits', 'day'] as const).map((name) => t(`stock.${name}`));
  return (
    <Listing
      query={useApi('listLowStock', listing, KEEP)}
      more={more}
      empty={[PackageCheck, t(stock ? 'stock.enough' : 'stock.unknown')]}
    >
      {(rows) => (
        <>
          <small>{t('stock.hint')}</small>
          <Table>
            <Headings first={[t('business.product')]} numbers={numbers} />
            <tbody>
              {rows.map((row) => (
                <tr key={`${row.store} ${row.marketplace} ${row.sku}`}>
                  <td className="subject">
                    <ProductName {...row} />
                  </td>
                  <td className="number">
                    <DaysLeft {...row} />
                  </td>
                  <td className="number">{formatNumber(row.available)}</td>
                  <td className="number">{formatNumber(row.inbound)}</td>
                  <td className="number">
                    {formatNumber(row.dailyUnits, { minimumFractionDigits: 1, maximumFractionDigits: 1 })}
                  </td>
                  <td className="number muted">{formatDay(row.day)}</td>
                </tr>
              ))}
            </tbody>
          </Table>
        </>
      )}
    </Listing>
  );
}

export function Files(): ReactNode {
  const [listing, more] = useListing();
  const storeOf = useStoreOf();
  return (
    <Listing query={useApi('traceBusiness', listing, KEEP)} more={more} empty={[FileSearch, t('business.noFiles')]}>
      {(rows) => (
        <>
          <small>{t('business.files.hint')}</small>
          <Table>
            <Headings
              first={[t('business.file'), t('business.days')]}
              numbers={[t('business.rows'), ...TRACED.map((name) => t(`figure.${name}`))]}
            />
            <tbody>
              {rows.map((row) => (
                <tr key={`${row.source} ${row.kind} ${row.currency}`}>
                  <td className="subject">
                    <Link href={`/stores/${row.store}/history?file=${row.source}`} className="product" title={row.name}>
                      <span className="clip">{row.name}</span>
                      <small className="clip">
                        {t(`kind.${row.kind}`)} · {storeOf(row.store)?.name}
                      </small>
                    </Link>
                  </td>
                  <td className="unbroken">{formatSpan(row.days)}</td>
                  <td className="number">{formatNumber(row.rows)}</td>
                  {TRACED.map((name) => (
                    <td key={name} className="number">
                      {row[name] !== null && formatMoney(row[name], row.currency, { currencyDisplay: 'symbol' })}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </Table>
        </>
      )}
    </Listing>
  );
}
