import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hasEnded, InboxKind } from '../../contract/events.ts';
import type { Task, TaskFile } from '../../contract/tasks.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { ApproveAll } from '../changes/action-card.tsx';
import { t } from '../i18n/index.ts';
import { OpenCard } from '../inbox/ask-card.tsx';
import { keyOf } from '../inbox/use-inbox.ts';
import { ToRoutine } from '../routines/distil.tsx';
import { Composer } from '../tasks/composer.tsx';
import { Status } from '../tasks/status.tsx';
import { ActionButton } from '../ui/button.tsx';
import { Note } from '../ui/note.tsx';
import { Loaded } from '../ui/states.tsx';
import { Details } from './details.tsx';
import { Entry } from './entry.tsx';
import { bodiesOf, type TaskEvents, type Tail } from './events.ts';
import { FileLinks } from './files.tsx';
import { Screenshot } from './screenshot.tsx';
import { Step } from './step.tsx';
import { useFollow } from './use-follow.ts';

interface Props {
  task: Task;
  history: TaskEvents;
  files: TaskFile[];
}

export function Conversation({ task, history, files }: Props): ReactNode {
  const { id } = task;
  const asking = InboxKind.safeParse(task.reason).success;
  const moment = hasEnded(task.status) ? 'after' : asking ? 'instead' : 'during';
  const last = bodiesOf(history.query.data?.events ?? [], 'step_result').findLast((result) => result.screenshot);
  return (
    <div className="conversation">
      <div className="thread">
        <Loaded query={history.query}>
          {(tail) => <Thread task={task} tail={tail} loadEarlier={history.loadEarlier} files={files} />}
        </Loaded>
        {task.kind === 'agent' && !task.erased && (
          <div className="reply">
            <Composer
              draft={id}
              label={t('task.followUp')}
              placeholder={t(`task.followUp.${moment}`)}
              verb={t('compose.send')}
              send={(message) => api.replyToTask({ id, ...message })}
            />
          </div>
        )}
      </div>
      <aside className="rail stack" aria-label={t('task.details')}>
        {last?.screenshot && (
          <Link href={`/tasks/${id}/${hasEnded(task.status) ? 'replay' : 'live'}`}>
            <Screenshot task={id} picture={last.screenshot} />
          </Link>
        )}
        <Details task={task} />
      </aside>
    </div>
  );
}

function Thread({
  task,
  tail,
  loadEarlier,
  files,
}: Omit<Props, 'history'> & { tail: Tail; loadEarlier: TaskEvents['loadEarlier'] }): ReactNode {
  const { events, hasEarlier } = tail;
  const open = useApi('listInbox', { task: task.id }).data?.filter((item) => item.kind !== 'failure') ?? [];
  const results = new Map(bodiesOf(events, 'step_result').map((result) => [result.step, result]));
  const outputs = files.filter((file) => !file.attached).map((file) => file.path);
  const follow = useFollow(events[0]?.id, [events.at(-1)?.id, open.length, outputs.length, task.status].join());
  return (
    <div className="scroller" tabIndex={0} role="region" aria-label={t('task.conversation')} {...follow}>
      <div className="entries">
        {hasEarlier && (
          <ActionButton icon={History} run={loadEarlier}>
            {t('task.earlier')}
          </ActionButton>
        )}
        {events.map((event) => {
          const { body } = event;
          if (body.type === 'asked' && open.some((item) => item.id === body.item)) return null;
          if (body.type !== 'step') return <Entry key={event.id} task={task.id} kind={task.kind} event={event} />;
          return (
            <Step
              key={event.id}
              task={task.id}
              step={body}
              result={results.get(body.step)}
              ended={hasEnded(task.status)}
            />
          );
        })}
        {open.map((item) => (
          <OpenCard key={keyOf(item)} item={item} />
        ))}
        <ApproveAll task={task} items={open} />
        {hasEnded(task.status) && <FileLinks task={task.id} paths={outputs} />}
        {hasEnded(task.status) && !task.erased && <ToRoutine task={task} />}
        {open.length === 0 && <StatusNote task={task} />}
      </div>
    </div>
  );
}

/** Where the task stands now, and why. */
function StatusNote({ task: { status, reason, detail } }: { task: Task }): ReactNode {
  const why = reason ? t(`reason.${reason}`) : undefined;
  if (status === 'done') return null;
  if (!hasEnded(status) || status === 'stopped') return <Status status={status}>{why}</Status>;
  return (
    (why || detail) && (
      <Note level={status === 'failed' ? 'error' : 'warning'} title={why}>
        <div className="plain">{detail}</div>
      </Note>
    )
  );
}
