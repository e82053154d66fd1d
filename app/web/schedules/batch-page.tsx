import { Download, Play, RotateCcw, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { type BatchDetail, isLeftOut, type StoreRun } from '../../contract/schedules.ts';
import { useApi } from '../api/cache.ts';
import { api, urlOf } from '../api/client.ts';
import { formatInstant, formatSpend } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { InboxRow } from '../inbox/inbox-row.tsx';
import { keyOf } from '../inbox/use-inbox.ts';
import { Status } from '../tasks/status.tsx';
import { ActionButton } from '../ui/button.tsx';
import { Facts } from '../ui/facts.tsx';
import { Note } from '../ui/note.tsx';
import { Body, Page, Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { countsInWords, BatchProgress } from './batches.tsx';

export function BatchPage({ id }: { id: string }): ReactNode {
  return <Loaded query={useApi('getBatch', { id })}>{(batch) => <Content batch={batch} />}</Loaded>;
}

function Content({ batch }: { batch: BatchDetail }): ReactNode {
  const { id, counts, schedule } = batch;
  const waiting = batch.inbox.filter(({ kind }) => kind !== 'failure');
  const stop = !batch.endedAt && (
    <ActionButton icon={Square} run={() => api.stopBatch({ id })}>
      {t('task.stop')}
    </ActionButton>
  );
  const actions = (
    <>
      {counts.failed + counts.partial > 0 && (
        <ActionButton icon={RotateCcw} run={() => api.retryBatch({ id })}>
          {t('batch.retry')}
        </ActionButton>
      )}
      {batch.runs.some(isLeftOut) && (
        <ActionButton icon={Play} run={() => api.retryBatch({ id, leftOut: true })}>
          {t('batch.runLeftOut', { count: batch.runs.filter(isLeftOut).length })}
        </ActionButton>
      )}
      {counts.done > 0 && (
        <a href={urlOf('batchSheet', { id })} download className="button primary">
          <Download /> {t('batch.sheet')}
        </a>
      )}
    </>
  );
  return (
    <Page
      title={batch.name}
      parent={
        schedule
          ? { href: `/schedules/${schedule}`, label: t('schedule') }
          : { href: '/schedules/batches', label: t('batches') }
      }
      badge={
        <span role="status" aria-label={t('task.status')}>
          <Status status={batch.status} />
        </span>
      }
      actions={stop}
    >
      <Body>
        {batch.problem && <Note level="warning">{batch.problem}</Note>}
        {waiting.length > 0 && (
          <Section title={t('inbox.title')}>
            <div className="card list">
              {waiting.map((item, index) => (
                <InboxRow key={keyOf(item)} item={item} first={index === 0} />
              ))}
            </div>
          </Section>
        )}
        <Job batch={batch} />
        <Section title={t('nav.stores')} hint={countsInWords(batch)} actions={actions}>
          <BatchProgress batch={batch} />
          <div className="card list">
            {batch.runs.map((run) => (
              <Run key={run.storeId} {...run} />
            ))}
          </div>
        </Section>
      </Body>
    </Page>
  );
}

/** When it ran, and with what. Each of its tasks has the same job, so the first speaks for all. */
function Job({ batch: { createdAt, endedAt, startedBy, runs } }: { batch: BatchDetail }): ReactNode {
  const id = runs.find(({ task, erased }) => task && !erased)?.task ?? '';
  const task = useApi('getTask', { id }, { enabled: !!id }).data;
  return (
    <Facts
      facts={[
        [t('batch.startedAt'), formatInstant(createdAt)],
        [t('batch.endedAt'), endedAt && formatInstant(endedAt)],
        [t('task.startedBy'), startedBy],
        [t('task.kind.routine'), task?.routine?.name],
        ...Object.entries(task?.routine?.params ?? {}).map(([key, value]): [string, string] => [key, String(value)]),
        [
          t('work'),
          task && !task.routine && (
            <p key="goal" className="plain">
              {task.goal}
            </p>
          ),
        ],
      ]}
    />
  );
}

function whyNotDone({ task, reason, detail, result }: StoreRun): string {
  // Why no agent took over follows the cause, and is left to the task's page.
  const cause = task && reason === 'check_failed' ? detail?.split('\n')[0] : detail;
  return [reason && t(`reason.${reason}`), cause ?? result].filter(Boolean).join(' · ');
}

function Run(run: StoreRun): ReactNode {
  const isDone = run.status === 'done';
  return (
    <Link href={run.task ? `/tasks/${run.task}` : `/stores/${run.store}`} className="item task-row">
      <span className="kind">
        <Status status={run.status} />
      </span>
      <strong className="clip lead store-name">{run.storeName}</strong>
      <span className="grow muted cause plain">
        {run.erased ? t('batch.erased') : isDone ? run.result : whyNotDone(run)}
      </span>
      {run.attempt > 1 && <span className="tag">{t('batch.attempt', { count: run.attempt })}</span>}
      <span className="muted cost wide-only">{run.modelCalls > 0 && formatSpend(run)}</span>
    </Link>
  );
}
