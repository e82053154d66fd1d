import { type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hasCode } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { Button } from './button.tsx';
import { ErrorNote } from './note.tsx';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  hint?: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, hint, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {hint && <p>{hint}</p>}
      {children}
    </div>
  );
}

export function NotFound(): ReactNode {
  return (
    <Empty icon={SearchX} title={t('notFound')} hint={t('notFound.hint')}>
      <Link href="/" className="button">
        {t('nav.home')}
      </Link>
    </Empty>
  );
}

export function Skeleton(): ReactNode {
  return (
    <div className="skeleton" role="status" aria-label={t('loading')}>
      <i />
      <i />
      <i />
    </div>
  );
}

interface LoadedProps<T> {
  query: { data: T | undefined; error: Error | null; refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** What was loaded stays through a failed refresh, unless it is gone or no longer ours to see. */
export function Loaded<T>({ query: { data, error, refetch }, children }: LoadedProps<T>): ReactNode {
  if (hasCode(error, 'not_found') || hasCode(error, 'forbidden')) return <NotFound />;
  if (data !== undefined) return children(data);
  if (!error) return <Skeleton />;
  return (
    <div className="padded">
      <ErrorNote error={error}>
        <Button onClick={() => refetch()}>{t('tryAgain')}</Button>
      </ErrorNote>
    </div>
  );
}

interface RowsProps<T> {
  query: LoadedProps<T[]>['query'];
  icon: LucideIcon;
  empty: string;
  hint?: string;
  children: (item: T) => ReactNode;
}

export function Rows<T>({ query, icon, empty, hint, children }: RowsProps<T>): ReactNode {
  return (
    <div className="card list">
      <Loaded query={query}>
        {(items) => (items.length ? items.map(children) : <Empty icon={icon} title={empty} hint={hint} />)}
      </Loaded>
    </div>
  );
}
