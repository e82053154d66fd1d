import { Flag } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'wouter';
import type { TaskEvent } from '../../contract/events.ts';
import type { TaskKind } from '../../contract/tasks.ts';
import { useApi } from '../api/cache.ts';
import { t } from '../i18n/index.ts';
import { AskCard } from '../inbox/ask-card.tsx';
import { PastRequest } from '../inbox/item-body.tsx';
import { Status } from '../tasks/status.tsx';
import { Note } from '../ui/note.tsx';
import { Code, Markdown } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { FileLinks } from './files.tsx';

function PersonMessage({ who, at, children }: { who: string; at: string; children: ReactNode }): ReactNode {
  return (
    <div className="said stack tight">
      <div className="row">
        <strong>{who}</strong>
        <Time at={at} />
      </div>
      {children}
    </div>
  );
}

/** One event of a conversation. Steps come in two events, and `Step` shows them. */
export const Entry = memo(
  ({ task, kind, event: { at, body } }: { task: string; kind: TaskKind; event: TaskEvent }): ReactNode => {
    // Being memoised, it must listen for the language itself.
    useTranslation();
    switch (body.type) {
      case 'message':
        return (
          <PersonMessage who={body.by} at={at}>
            <p className="plain">{body.text}</p>
            <FileLinks task={task} paths={body.attachments} />
          </PersonMessage>
        );
      case 'text':
        return <Markdown text={body.text} />;
      case 'asked':
        return (
          <AskCard kind={body.kind}>
            <PastRequest asked={body} />
          </AskCard>
        );
      case 'answered':
        return (
          <PersonMessage who={t(`decision.${body.decision}`, { name: body.by })} at={at}>
            {body.text && <p className="plain">{body.text}</p>}
          </PersonMessage>
        );
      case 'checkpoint':
        return (
          <div className="checkpoint stack tight">
            <span className="status">
              <Flag /> {t('task.checkpoint')}
            </span>
            <Markdown text={body.text} />
          </div>
        );
      case 'subtask':
        return <Subtask id={body.task} goal={body.goal} />;
      case 'notice':
        return (
          <Note level={body.level} title={body.level === 'blocked' ? t('task.safeguard') : undefined}>
            {body.text}
          </Note>
        );
      case 'result':
        return (
          <div className="card result stack tight" role="group" aria-label={t('task.result')}>
            <div className="row spread">
              <Status status={body.outcome} />
              <Time at={at} />
            </div>
            {kind === 'agent' ? <Markdown text={body.text} /> : <Code>{body.text}</Code>}
          </div>
        );
      case 'status':
      case 'step':
      case 'step_result':
        return null;
    }
  },
);

function Subtask({ id, goal }: { id: string; goal: string }): ReactNode {
  const task = useApi('getTask', { id }).data;
  return (
    <Link href={`/tasks/${id}`} className="card subtask">
      <span className="row nowrap">
        <span className="tag">{t('task.subtask')}</span>
        <strong className="clip grow">{task?.storeName}</strong>
        {task && <small>{t('task.stepCount', { count: task.steps })}</small>}
        {task && <Status status={task.status} />}
      </span>
      <span className="clip">{goal}</span>
      <span className="clip muted">{task?.result ?? (task?.reason && t(`reason.${task.reason}`))}</span>
    </Link>
  );
}
