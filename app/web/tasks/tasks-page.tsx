import { ListChecks, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { TaskStatus } from '../../contract/events.ts';
import type { Task } from '../../contract/tasks.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { StoreFilter } from '../stores/store-picker.tsx';
import { InputFilter, SelectFilter } from '../ui/filters.tsx';
import { Options } from '../ui/form.tsx';
import { Body, Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { useSettled } from '../ui/settled.ts';
import { Empty } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import { NewTaskLink, TaskRows } from './task-rows.tsx';

export function TasksPage(): ReactNode {
  const [store] = useParam('store');
  return (
    <Page title={t('nav.tasks')} actions={<NewTaskLink store={store} />}>
      <Body>
        <TaskSearch store={store}>
          <StoreFilter />
        </TaskSearch>
      </Body>
    </Page>
  );
}

/** `children` are further filters. */
export function TaskSearch({ store, children }: { store?: string; children?: ReactNode }): ReactNode {
  const [search] = useParam('search');
  const [status] = useParam('status');
  const filter = { store, search: useSettled(search), status: TaskStatus.safeParse(status).data };
  const empty =
    filter.search || filter.status ? (
      <Empty icon={SearchX} title={t('tasks.noMatch')} hint={t('tasks.noMatch.hint')} />
    ) : (
      <Empty icon={ListChecks} title={t('tasks.empty')} hint={t('tasks.empty.hint')} />
    );
  return (
    <div className="stack">
      <div className="row filters">
        <InputFilter param="search" label={t('tasks.search')} />
        <SelectFilter param="status" label={t('task.status')} any={t('anyStatus')}>
          <Options of={TaskStatus.options} name={(name) => t(`status.${name}`)} />
        </SelectFilter>
        {children}
      </div>
      <Paged<Task>
        queryKey={['listTasks', filter]}
        load={(last, limit) => api.listTasks({ ...filter, before: last?.id, limit })}
        empty={empty}
      >
        {(tasks) => <TaskRows tasks={tasks} />}
      </Paged>
    </div>
  );
}
