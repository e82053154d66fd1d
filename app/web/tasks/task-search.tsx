import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { ListChecks, SearchX } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { TaskStatus } from '../../contract/events.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import { TaskRows } from './task-rows.tsx';

const PAGE = 50;
const TYPING_MS = 200;

function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** `children` are further filters. */
export function TaskSearch({ store, children }: { store?: string; children?: ReactNode }): ReactNode {
  const [search, setSearch] = useParam('search');
  const [status, setStatus] = useParam('status');
  const filter = { store, search: useSettled(search), status: TaskStatus.safeParse(status).data };
  const query = useInfiniteQuery({
    queryKey: ['listTasks', filter, 'pages'],
    queryFn: ({ pageParam }) => api.listTasks({ ...filter, before: pageParam, limit: PAGE }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page[PAGE - 1]?.id,
    select: ({ pages }) => pages.flat(),
    placeholderData: keepPreviousData,
  });
  const nothing =
    filter.search || filter.status ? (
      <Empty icon={SearchX} title={t('tasks.noMatch')} hint={t('tasks.noMatch.hint')} />
    ) : (
      <Empty icon={ListChecks} title={t('tasks.empty')} hint={t('tasks.empty.hint')} />
    );
  return (
    <div className="stack" aria-busy={query.isPlaceholderData}>
      <div className="row filters">
        <input
          type="search"
          aria-label={t('tasks.search')}
          placeholder={t('tasks.search')}
          maxLength={200}
          value={search ?? ''}
          onChange={(event) => setSearch(event.target.value)}
        />
        <select aria-label={t('task.status')} value={status ?? ''} onChange={(event) => setStatus(event.target.value)}>
          <option value="">{t('tasks.anyStatus')}</option>
          {TaskStatus.options.map((name) => (
            <option key={name} value={name}>
              {t(`status.${name}`)}
            </option>
          ))}
        </select>
        {children}
      </div>
      <Loaded query={query}>{(tasks) => (tasks.length ? <TaskRows tasks={tasks} /> : nothing)}</Loaded>
      {query.hasNextPage && (
        <Button busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          {t('showMore')}
        </Button>
      )}
    </div>
  );
}
