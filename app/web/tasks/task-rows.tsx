import { CornerDownRight, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Task } from '../../contract/tasks.ts';
import { formatSpend } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { Time } from '../ui/time.tsx';
import { Status } from './status.tsx';

const TITLE_CHARACTERS = 120;

export function titleOf(task: Task): string {
  if (task.erased) return t('task.erased');
  const line = Array.from(task.goal.slice(0, 2 * TITLE_CHARACTERS + 2).split('\n')[0] ?? '');
  return line.length > TITLE_CHARACTERS ? `${line.slice(0, TITLE_CHARACTERS).join('')}…` : line.join('');
}

export function TaskRows({ tasks }: { tasks: Task[] }): ReactNode {
  return (
    <div className="card list">
      {tasks.map((task) => (
        <Link key={task.id} href={`/tasks/${task.id}`} className="item task-row">
          <span className="kind">
            <Status status={task.status} />
          </span>
          <span className="row nowrap grow lead">
            {task.parent && <CornerDownRight className="muted" role="img" aria-label={t('task.subtask')} />}
            <span className="clip">{titleOf(task)}</span>
            {task.kind !== 'agent' && <span className="tag">{t(`task.kind.${task.kind}`)}</span>}
          </span>
          <span className="clip muted where">{task.storeName ?? t('task.severalStores')}</span>
          <span className="muted cost wide-only">{task.modelCalls > 0 && formatSpend(task)}</span>
          <Time at={task.createdAt} />
        </Link>
      ))}
    </div>
  );
}

export function NewTaskLink({ store }: { store?: string }): ReactNode {
  return (
    <Link href={store ? `/tasks/new?store=${store}` : '/tasks/new'} className="button primary new-task">
      <Plus /> {t('task.new')}
    </Link>
  );
}
