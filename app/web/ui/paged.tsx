import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Operations } from '../../contract/index.ts';
import { t } from '../i18n/index.ts';
import { Button } from './button.tsx';
import { Loaded } from './states.tsx';

const PAGE = 50;

interface PagedProps<T> {
  queryKey: [keyof Operations, object];
  load: (last: T | undefined, limit: number) => Promise<T[]>;
  empty: ReactNode;
  children: (items: T[]) => ReactNode;
}

export function Paged<T>({ queryKey, load, empty, children }: PagedProps<T>): ReactNode {
  const query = useInfiniteQuery({
    queryKey: [...queryKey, 'pages'],
    queryFn: ({ pageParam }) => load(pageParam as T | undefined, PAGE),
    initialPageParam: undefined as T | undefined,
    getNextPageParam: (page: T[]) => page[PAGE - 1],
    select: ({ pages }) => pages.flat(),
    placeholderData: keepPreviousData,
  });
  return (
    <div className="stack" aria-busy={query.isPlaceholderData}>
      <Loaded query={query}>{(items) => (items.length ? children(items) : empty)}</Loaded>
      {query.hasNextPage && (
        <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          {t('showMore')}
        </Button>
      )}
    </div>
  );
}
