import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useApi } from '../api/cache.ts';
import { t } from '../i18n/index.ts';
import { Status } from '../tasks/status.tsx';

export function Subtask({ id, goal }: { id: string; goal: string }): ReactNode {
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
