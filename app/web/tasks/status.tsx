import { CircleCheck, CircleDashed, CirclePause, CircleStop, CircleX, Contrast, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TaskStatus } from '../../contract/events.ts';
import { t } from '../i18n/index.ts';

const looks = {
  queued: { icon: CircleDashed, tone: 'muted' },
  running: { icon: LoaderCircle, tone: 'accent' },
  waiting: { icon: CirclePause, tone: 'warning' },
  done: { icon: CircleCheck, tone: 'ok' },
  partial: { icon: Contrast, tone: 'warning' },
  failed: { icon: CircleX, tone: 'error' },
  stopped: { icon: CircleStop, tone: 'muted' },
} satisfies Record<TaskStatus, unknown>;

export function Status({ status, children }: { status: TaskStatus; children?: ReactNode }): ReactNode {
  const { icon: Icon, tone } = looks[status];
  return (
    <span className={`status ${tone}`}>
      <Icon className={status === 'running' ? 'spin' : undefined} />
      {children ?? t(`status.${status}`)}
    </span>
  );
}
