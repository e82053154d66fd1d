import { GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ChangeSetSummary } from '../../contract/changes.ts';
import { api } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { t } from '../i18n/index.ts';
import { StoreFilter } from '../stores/store-picker.tsx';
import { Body, Page, Tabs } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Empty } from '../ui/states.tsx';
import { Time } from '../ui/time.tsx';
import { useParam } from '../ui/url.ts';
import { Ledger } from './ledger.tsx';
import { SiteReads } from './site-reads.tsx';
import { Counts } from './words.tsx';

export function ChangesPage({ tab }: { tab?: string }): ReactNode {
  return (
    <Page title={t('nav.changes')}>
      <Tabs
        label={t('nav.changes')}
        base="/changes"
        current={tab}
        tabs={[
          { label: t('changes.sets'), view: <Sets /> },
          { name: 'ledger', label: t('changes.ledger'), view: <Ledger /> },
          { name: 'reads', label: t('changes.reads'), hidden: !useIsAdmin(), view: <SiteReads /> },
        ]}
      />
    </Page>
  );
}

function Sets(): ReactNode {
  const [store] = useParam('store');
  return (
    <Body>
      <div className="stack">
        <div className="row filters">
          <StoreFilter />
        </div>
        <Paged<ChangeSetSummary>
          queryKey={['listChangeSets', { store }]}
          load={(last, limit) => api.listChangeSets({ store, before: last?.id, limit })}
          empty={<Empty icon={GitCompareArrows} title={t('changes.empty')} hint={t('changes.empty.hint')} />}
        >
          {(sets) => (
            <div className="card list">
              {sets.map((set) => (
                <Link key={set.id} href={`/changes/sets/${set.id}`} className="item task-row">
                  <span className="clip grow lead">{set.title}</span>
                  <Counts set={set} />
                  <span className="clip muted where wider">
                    {set.storeName} · {set.marketplace}
                  </span>
                  <Time at={set.createdAt} />
                </Link>
              ))}
            </div>
          )}
        </Paged>
      </div>
    </Body>
  );
}
