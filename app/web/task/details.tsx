import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hasEnded } from '../../contract/events.ts';
import type { Task } from '../../contract/tasks.ts';
import { cache, useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { formatCompact, formatInstant, formatSpend } from '../i18n/format.ts';
import { type MessageKey, t } from '../i18n/index.ts';
import { ConfirmButton } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Section } from '../ui/page.tsx';
import { Code } from '../ui/text.tsx';

export function Details({ task }: { task: Task }): ReactNode {
  const sets = useApi('listChangeSets', { task: task.id }).data ?? [];
  const metered = task.modelCalls > 0;
  const facts: [MessageKey, ReactNode][] = [
    ['task.store', task.store ? <Link href={`/stores/${task.store}`}>{task.storeName}</Link> : t('task.severalStores')],
    ['task.parent', task.parent && <Link href={`/tasks/${task.parent}`}>{t('task.openParent')}</Link>],
    ['batch', task.batch && <Link href={`/batches/${task.batch}`}>{t('batch.open')}</Link>],
    [
      'task.kind.routine',
      task.routine && (
        <Link href={`/routines/${task.routine.name}`}>{`${task.routine.name} v${task.routine.version}`}</Link>
      ),
    ],
    ...sets.map(({ id, title }): [MessageKey, ReactNode] => [
      'set',
      <Link key={id} href={`/changes/sets/${id}`}>
        {title}
      </Link>,
    ]),
    ['autonomy', task.autonomy && t(`autonomy.${task.autonomy}`)],
    ['task.marketplace', task.marketplace],
    ['task.kind', t(`task.kind.${task.kind}`)],
    ['kind.plan', task.plan !== 'none' && t(`plan.${task.plan}`)],
    ['task.startedBy', task.startedBy],
    ['task.createdAt', formatInstant(task.createdAt)],
    ['task.endedAt', task.endedAt && formatInstant(task.endedAt)],
    ['task.steps', String(task.steps)],
    ['run.model', task.model],
    ['task.modelCalls', String(task.modelCalls)],
    [
      'task.tokens',
      metered &&
        t('task.tokens.value', { input: formatCompact(task.tokens.input), output: formatCompact(task.tokens.output) }),
    ],
    ['task.cost', metered && formatSpend(task)],
  ];
  return (
    <div className="stack">
      <Facts facts={facts.map(([label, value]) => [t(label), value])} />
      {task.data !== null && (
        <div className="stack tight">
          <small>{t('task.data')}</small>
          <Code>{JSON.stringify(task.data, null, 2)}</Code>
        </div>
      )}
    </div>
  );
}

export function Erase({ task: { id, status, erased } }: { task: Task }): ReactNode {
  if (!useIsAdmin() || !hasEnded(status) || erased) return null;
  const erase = async (): Promise<void> => {
    await api.eraseTask({ id });
    await cache.resetQueries({ queryKey: ['listEvents', { id }] });
  };
  const consequence = t('task.erase.consequence');
  const button = (
    <ConfirmButton question={t('task.erase.title')} consequence={consequence} verb={t('task.erase')} run={erase}>
      {t('task.erase')}
    </ConfirmButton>
  );
  return <Section title={t('task.erase.title')} hint={consequence} actions={button} />;
}
