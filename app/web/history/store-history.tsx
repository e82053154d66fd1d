import { FileCheck, FileX, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { OutputOf } from '../../contract/client.ts';
import type { Store } from '../../contract/stores.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { useMarketplaceName } from '../stores/accounts.tsx';
import { Button } from '../ui/button.tsx';
import { ConfirmButton } from '../ui/dialog.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Time } from '../ui/time.tsx';
import { useParam } from '../ui/url.ts';
import { AddFiles, sourceFacts } from './add-files.tsx';
import { CoverageStrips } from './coverage.tsx';

type HeldFile = OutputOf<'listHistorySources'>[number];

function scrollTo(row: HTMLElement | null): void {
  row?.scrollIntoView({ block: 'center' });
}

function SourceRow({ source }: { source: HeldFile }): ReactNode {
  const { id, name, origin, task, problem, addedAt } = source;
  const marketplaceName = useMarketplaceName();
  const isSought = useParam('file')[0] === id;
  return (
    <div className={`item ${isSought ? 'sought' : ''}`} ref={isSought ? scrollTo : undefined}>
      {problem ? <FileX className="error" /> : <FileCheck className="muted" />}
      <span className="grow file-name">
        {name}
        <small className={problem ? 'error' : undefined}>
          {problem ? t('history.refused', { why: problem }) : sourceFacts(source, marketplaceName)}
        </small>
      </span>
      <small className="number">
        {task ? (
          <Link href={`/tasks/${task}/files`} className="underlined">
            {t(`origin.${origin}`)}
          </Link>
        ) : (
          t(`origin.${origin}`)
        )}
        <br />
        <Time at={addedAt} />
      </small>
      <ConfirmButton
        tone="quiet"
        icon={Trash2}
        label={t('history.takeOutNamed', { name })}
        question={t('history.takeOutNamed', { name })}
        consequence={t(problem ? 'history.takeOutRefused.hint' : 'history.takeOut.hint')}
        verb={t('history.takeOut')}
        run={() => api.removeHistorySource({ id })}
      />
    </div>
  );
}

export function StoreHistory({ store }: { store: Store }): ReactNode {
  const [adding, setAdding] = useParam('add');
  const actions = (
    <>
      <Link href={`/business?store=${store.slug}`} className="button">
        {t('history.seeProfit')}
      </Link>
      <Link href="/schedules/new?daily=1" className="button">
        {t('history.keepFresh')}
      </Link>
      <Button tone="primary" icon={Plus} onClick={() => setAdding('1')}>
        {t('history.add')}
      </Button>
    </>
  );
  return (
    <Body>
      <Section title={t('history.coverage')} hint={t('history.coverage.hint')} actions={actions}>
        <CoverageStrips store={store.id} />
      </Section>
      <Paged<HeldFile>
        queryKey={['listHistorySources', { store: store.id }]}
        load={(last, limit) => api.listHistorySources({ store: store.id, before: last?.id, limit })}
        empty={null}
      >
        {(sources) => (
          <Section title={t('business.files')} hint={t('history.files.hint')}>
            <div className="card list">
              {sources.map((source) => (
                <SourceRow key={source.id} source={source} />
              ))}
            </div>
          </Section>
        )}
      </Paged>
      {adding && <AddFiles store={store} onClose={() => setAdding()} />}
    </Body>
  );
}
