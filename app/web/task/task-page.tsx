import { Play, RotateCcw, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { hasEnded } from '../../contract/events.ts';
import type { Task } from '../../contract/tasks.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { Status } from '../tasks/status.tsx';
import { titleOf } from '../tasks/task-rows.tsx';
import { ActionButton } from '../ui/button.tsx';
import { Body, Page, Tabs } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Conversation } from './conversation.tsx';
import { Details, Erase } from './details.tsx';
import { useEvents } from './events.ts';
import { Files } from './files.tsx';
import { Replay } from './replay.tsx';
import { TaskLive } from './task-live.tsx';

export function TaskPage({ id, tab }: { id: string; tab?: string }): ReactNode {
  const history = useEvents(id);
  const files = useApi('listFiles', { id });
  return (
    <Loaded query={useApi('getTask', { id })}>
      {(task) => (
        <Page
          title={titleOf(task)}
          parent={{ href: task.store ? `/stores/${task.store}` : '/tasks', label: task.storeName ?? t('nav.tasks') }}
          badge={
            <span role="status" aria-label={t('task.status')}>
              <Status status={task.status} />
            </span>
          }
          actions={<Controls task={task} />}
        >
          <Tabs
            label={t('task.views')}
            base={`/tasks/${id}`}
            current={tab}
            tabs={[
              {
                label: t('task.conversation'),
                view: <Conversation task={task} history={history} files={files.data ?? []} />,
              },
              { name: 'live', label: t('task.live'), view: <TaskLive task={task} /> },
              { name: 'replay', label: t('task.replay'), view: <Replay id={id} history={history} /> },
              {
                name: 'files',
                label: t('task.files'),
                count: files.data?.length,
                view: <Loaded query={files}>{(list) => <Files id={id} files={list} />}</Loaded>,
              },
              {
                name: 'details',
                label: t('task.details'),
                view: (
                  <Body narrow>
                    <Details task={task} />
                    <Erase task={task} />
                  </Body>
                ),
              },
            ]}
          />
        </Page>
      )}
    </Loaded>
  );
}

function Controls({ task: { id, kind, status, erased } }: { task: Task }): ReactNode {
  if (erased) return null;
  if (!hasEnded(status)) {
    return (
      <ActionButton icon={Square} run={() => api.stopTask({ id })}>
        {t('task.stop')}
      </ActionButton>
    );
  }
  return (
    <>
      {kind === 'agent' && status !== 'done' && (
        <ActionButton icon={Play} title={t('task.continue.hint')} run={() => api.continueTask({ id })}>
          {t('task.continue')}
        </ActionButton>
      )}
      {kind !== 'client' && (
        <ActionButton
          icon={RotateCcw}
          title={t('task.retry.hint')}
          run={() => api.retryTask({ id })}
          onDone={(task) => navigate(`/tasks/${task.id}`)}
        >
          {t(status === 'done' ? 'task.runAgain' : 'task.retry')}
        </ActionButton>
      )}
    </>
  );
}
