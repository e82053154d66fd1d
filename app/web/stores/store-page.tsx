import { lazy, type ReactNode, Suspense } from 'react';
import { useApi } from '../api/cache.ts';
import { useIsAdmin } from '../auth/me.ts';
import { t } from '../i18n/index.ts';
import { NewTaskLink } from '../tasks/task-rows.tsx';
import { TaskSearch } from '../tasks/task-search.tsx';
import { Note } from '../ui/note.tsx';
import { Body, Page, Tabs } from '../ui/page.tsx';
import { Loaded, NotFound, Skeleton } from '../ui/states.tsx';
import { Domains } from './domains.tsx';
import { Notes } from './notes.tsx';
import { PauseStore } from './pause.tsx';
import { Secrets } from './secrets.tsx';
import { StoreBrowser } from './store-browser.tsx';
import { StoreSettings } from './store-settings.tsx';
import { StoreThresholds } from './thresholds.tsx';

const StoreTerminal = lazy(async () => ({ default: (await import('../live/terminal.tsx')).StoreTerminal }));

export function StorePage({ slug, tab }: { slug: string; tab?: string }): ReactNode {
  const hidden = !useIsAdmin();
  const query = useApi('listStores', {});
  return (
    <Loaded query={{ ...query, data: query.data && (query.data.find((store) => store.slug === slug) ?? null) }}>
      {(store) =>
        !store ? (
          query.isFetching ? (
            <Skeleton />
          ) : (
            <NotFound />
          )
        ) : (
          <Page
            title={store.name}
            parent={{ href: '/stores', label: t('nav.stores') }}
            actions={
              <>
                <PauseStore store={store} />
                <NewTaskLink store={store.id} />
              </>
            }
          >
            <div className="banners">{store.paused && <Note level="warning">{t('store.paused.hint')}</Note>}</div>
            <Tabs
              label={t('store.views')}
              base={`/stores/${slug}`}
              current={tab}
              tabs={[
                {
                  label: t('nav.tasks'),
                  view: (
                    <Body>
                      <TaskSearch store={store.id} />
                    </Body>
                  ),
                },
                { name: 'browser', label: t('store.browser'), view: <StoreBrowser store={store} /> },
                { name: 'notes', label: t('store.notes'), view: <Notes store={store.id} /> },
                { name: 'domains', label: t('store.domains'), view: <Domains store={store} /> },
                { name: 'secrets', label: t('store.secrets'), view: <Secrets store={store.id} /> },
                { name: 'thresholds', label: t('store.thresholds'), hidden, view: <StoreThresholds store={store} /> },
                {
                  name: 'terminal',
                  label: t('store.terminal'),
                  hidden,
                  view: (
                    <Suspense fallback={<Skeleton />}>
                      <StoreTerminal store={store.id} />
                    </Suspense>
                  ),
                },
                { name: 'settings', label: t('nav.settings'), hidden, view: <StoreSettings store={store} /> },
              ]}
            />
          </Page>
        )
      }
    </Loaded>
  );
}
