import { lazy, type ReactNode, Suspense } from 'react';
import type { Store } from '../../contract/stores.ts';
import { useApi } from '../api/cache.ts';
import { useIsAdmin } from '../auth/me.ts';
import { t } from '../i18n/index.ts';
import { NewTaskLink } from '../tasks/task-rows.tsx';
import { TaskSearch } from '../tasks/tasks-page.tsx';
import { Note } from '../ui/note.tsx';
import { Body, Page, Tabs } from '../ui/page.tsx';
import { Loaded, NotFound, Skeleton } from '../ui/states.tsx';
import { Connections } from './connections.tsx';
import { Domains } from './domains.tsx';
import { Notes } from './notes.tsx';
import { PauseStore } from './pause.tsx';
import { Secrets } from './secrets.tsx';
import { StoreBrowser } from './store-browser.tsx';
import { StoreSettings } from './store-settings.tsx';
import { StoreThresholds } from './thresholds.tsx';

const StoreHistory = lazy(async () => ({ default: (await import('../history/store-history.tsx')).StoreHistory }));
const StoreCosts = lazy(async () => ({ default: (await import('../history/store-costs.tsx')).StoreCosts }));
const StoreTerminal = lazy(async () => ({ default: (await import('../live/terminal.tsx')).StoreTerminal }));

export function StorePage({ slug, tab }: { slug: string; tab?: string }): ReactNode {
  const query = useApi('listStores', {});
  const store = query.data?.find((each) => each.slug === slug || each.id === slug);
  if (store) return <Content store={store} tab={tab} />;
  // A store that was just added is not in the list until that has been fetched again.
  return <Loaded query={query}>{() => (query.isFetching ? <Skeleton /> : <NotFound />)}</Loaded>;
}

function Content({ store, tab }: { store: Store; tab?: string }): ReactNode {
  const hidden = !useIsAdmin();
  const actions = (
    <>
      <PauseStore store={store} />
      <NewTaskLink store={store.id} />
    </>
  );
  const tasks = (
    <Body>
      <TaskSearch store={store.id} />
    </Body>
  );
  const loading = (view: ReactNode): ReactNode => <Suspense fallback={<Skeleton />}>{view}</Suspense>;
  return (
    <Page title={store.name} parent={{ href: '/stores', label: t('nav.stores') }} actions={actions}>
      <div className="banners">{store.paused && <Note level="warning">{t('store.paused.hint')}</Note>}</div>
      <Tabs
        label={t('store.views')}
        base={`/stores/${store.slug}`}
        current={tab}
        tabs={[
          { label: t('nav.tasks'), view: tasks },
          { name: 'browser', label: t('store.browser'), view: <StoreBrowser store={store} /> },
          { name: 'history', label: t('store.history'), view: loading(<StoreHistory store={store} />) },
          { name: 'costs', label: t('store.costs'), view: loading(<StoreCosts store={store.id} />) },
          { name: 'connections', label: t('store.connections'), view: <Connections store={store.id} /> },
          { name: 'notes', label: t('store.notes'), view: <Notes store={store.id} /> },
          { name: 'domains', label: t('store.domains'), view: <Domains store={store} /> },
          { name: 'secrets', label: t('store.secrets'), view: <Secrets store={store.id} /> },
          { name: 'thresholds', label: t('store.thresholds'), hidden, view: <StoreThresholds store={store} /> },
          { name: 'terminal', label: t('store.terminal'), hidden, view: loading(<StoreTerminal store={store.id} />) },
          { name: 'settings', label: t('nav.settings'), hidden, view: <StoreSettings store={store} /> },
        ]}
      />
    </Page>
  );
}
