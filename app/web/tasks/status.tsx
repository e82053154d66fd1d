import {
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleSlash,
  CircleStop,
  CircleX,
  Contrast,
  LoaderCircle,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunStatus } from '../../contract/schedules.ts';
import { t } from '../i18n/index.ts';

const looks = {
  queued: { icon: CircleDashed, tone: 'muted' },
  running: { icon: LoaderCircle, tone: 'accent' },
  waiting: { icon: CirclePause, tone: 'warning' },
  done: { icon: CircleCheck, tone: 'ok' },
  partial: { icon: Contrast, tone: 'warning' },
  failed: { icon: CircleX, tone: 'error' },
  stopped: { icon: CircleStop, tone: 'muted' },
  skipped: { icon: CircleSlash, tone: 'muted' },
} satisfies Record<RunStatus, unknown>;

export function Status({ status, children }: { status: RunStatus; children?: ReactNode }): ReactNode {
  const { icon: Icon, tone } = looks[status];
  return (
    <span className={`status ${tone}`}>
      <Icon className={status === 'running' ? 'spin' : undefined} />
      {children ?? t(`status.${status}`)}
    </span>
  );
}

export function toneOf(status: RunStatus): string {
  return looks[status].tone;
}
