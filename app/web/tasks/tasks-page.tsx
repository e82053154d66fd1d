import type { ReactNode } from 'react';
import { t } from '../i18n/index.ts';
import { StoreFilter } from '../stores/store-picker.tsx';
import { Body, Page } from '../ui/page.tsx';
import { useParam } from '../ui/url.ts';
import { NewTaskLink } from './task-rows.tsx';
import { TaskSearch } from './task-search.tsx';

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
