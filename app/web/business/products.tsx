import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { LowStock } from '../../contract/business.ts';
import { formatDay, formatNumber } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { useStoreOf } from '../stores/store-picker.tsx';
import { detailOf, useFilter } from './filter.tsx';

const URGENT_DAYS = 14;

interface Product {
  store?: string;
  sku?: string | null;
  title?: string | null;
  marketplace?: string;
}

/** Without a SKU, it is the row of what belongs to no product. */
export function ProductName({ store, sku, title, marketplace }: Product): ReactNode {
  const place = marketplace?.split('-').at(-1)?.toUpperCase();
  const filter = useFilter();
  const storeName = useStoreOf()(store)?.name;
  const facts = [place, title && sku, !filter.store && storeName].filter(Boolean).join(' · ');
  const name = (
    <>
      <span className="clip">{title ?? sku ?? t('business.unallocated')}</span>
      <small className="clip">{facts}</small>
    </>
  );
  if (!sku) return <span className="product">{name}</span>;
  return (
    <Link
      href={detailOf(filter, { store, sku, tag: undefined })}
      className="product"
      title={`${title ?? sku}\n${facts}`}
    >
      {name}
    </Link>
  );
}

export function DaysLeft({ daysLeft, available, day }: LowStock): ReactNode {
  const tone = daysLeft === 0 ? 'error' : daysLeft <= URGENT_DAYS ? 'warning' : '';
  return (
    <span className={tone} title={t('stock.asOf', { day: formatDay(day) })}>
      {available > 0 ? t('stock.days', { count: daysLeft }) : t('stock.out')}
    </span>
  );
}

export function stockFacts({ available, inbound }: LowStock): string {
  const counts = { available: formatNumber(available), inbound: formatNumber(inbound) };
  return inbound ? t('stock.leftAndInbound', counts) : t('stock.left', { available: counts.available });
}
