import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Store } from '../../contract/stores.ts';
import { useApi } from '../api/cache.ts';
import { useIsAdmin } from '../auth/me.ts';
import { formatCompact, formatSpend } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { InputFilter } from '../ui/filters.tsx';
import { Body, Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Table } from '../ui/text.tsx';
import { useParam } from '../ui/url.ts';
import { AddStore, AddStoreLinks, NoStores } from './add-store.tsx';
import { Avatar } from './avatar.tsx';
import { EditStores } from './edit-stores.tsx';
import { Activity, BrowserState, type FleetEntry, useFleet } from './fleet.tsx';
import { ImportStores } from './import-stores.tsx';
import { PauseAll, PauseStore } from './pause.tsx';
import { storeMatches } from './store-picker.tsx';

export function StoresPage(): ReactNode {
  const query = useApi('listStores', {});
  const [adding, setAdding] = useParam('add');
  const [importing, setImporting] = useParam('import');
  const [editing, setEditing] = useParam('edit');
  const [search] = useParam('search');
  const isAdmin = useIsAdmin();
  const actions = !!query.data?.length && (
    <>
      <PauseAll stores={query.data} search={search} />
      {isAdmin && query.data.length > 1 && <Button onClick={() => setEditing('1')}>{t('editMany.verb')}</Button>}
      <AddStoreLinks />
    </>
  );
  return (
    <Page title={t('nav.stores')} actions={actions}>
      <Body>
        <Loaded query={query}>{(stores) => (stores.length ? <StoreTable stores={stores} /> : <NoStores />)}</Loaded>
      </Body>
      {adding && <AddStore onClose={() => setAdding()} />}
      {editing && query.data && (
        <EditStores
          ticked={query.data.filter((store) => search && storeMatches(store, search))}
          onClose={() => setEditing()}
        />
      )}
      {importing && <ImportStores onClose={() => setImporting()} />}
    </Page>
  );
}

function StoreTable({ stores }: { stores: Store[] }): ReactNode {
  const [search = ''] = useParam('search');
  const fleet = useFleet(stores.filter((store) => storeMatches(store, search)));
  const days = useApi('getOverview', {}).data?.days.length;
  return (
    <div className="stack">
      <div className="row filters spread">
        <InputFilter param="search" label={t('stores.search')} />
        {days && <small className="wide-only">{t('stores.period', { count: days })}</small>}
      </div>
      {fleet.length === 0 ? (
        <Empty icon={SearchX} title={t('stores.noMatch')} />
      ) : (
        <Table>
          <thead>
            <tr>
              <th>{t('task.store')}</th>
              <th>{t('stores.now')}</th>
              <th className="wide-only">{t('store.browser')}</th>
              <th className="wide-only number">{t('status.done')}</th>
              <th className="wide-only number">{t('status.failed')}</th>
              <th className="wide-only number">{t('task.tokens')}</th>
              <th className="wide-only number">{t('home.spend')}</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {fleet.map((entry) => (
              <Row key={entry.store.id} {...entry} />
            ))}
          </tbody>
        </Table>
      )}
    </div>
  );
}

function Row(entry: FleetEntry): ReactNode {
  const { store, usage, session } = entry;
  return (
    <tr>
      <td>
        <Link href={`/stores/${store.slug}`} className="row nowrap">
          <Avatar store={store} />
          <span className="row">
            <strong>{store.name}</strong>
            {store.tags.map((tag) => (
              <span key={tag} className="tag wide-only">
                {tag}
              </span>
            ))}
          </span>
        </Link>
      </td>
      <td>
        <Activity {...entry} />
      </td>
      <td className="wide-only">
        {session && (
          <Link href={`/stores/${store.slug}/browser`} title={session.lastUrl ?? undefined}>
            <BrowserState state={session.state} />
          </Link>
        )}
      </td>
      <td className="wide-only number">{usage?.done || '–'}</td>
      <td className="wide-only number">{usage?.failed || '–'}</td>
      <td className="wide-only number">
        {usage?.inputTokens ? formatCompact(usage.inputTokens + usage.outputTokens) : '–'}
      </td>
      <td className="wide-only number">{usage?.inputTokens ? formatSpend(usage) : '–'}</td>
      <td className="number">
        <PauseStore store={store} compact />
      </td>
    </tr>
  );
}
