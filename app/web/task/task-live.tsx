import { MonitorOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { hasEnded } from '../../contract/events.ts';
import type { Task } from '../../contract/tasks.ts';
import { useApi } from '../api/cache.ts';
import { urlOf } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { OpenCard } from '../inbox/ask-card.tsx';
import { LiveView } from '../live/live-view.tsx';
import { Body } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';

export function TaskLive({ task: { id, status } }: { task: Task }): ReactNode {
  const signIn = useApi('listInbox', { task: id }).data?.find((item) => item.kind === 'sign_in');
  const [take] = useParam('take');
  if (hasEnded(status)) {
    return (
      <Empty icon={MonitorOff} title={t('live.ended')} hint={t('live.ended.hint')}>
        <Link href={`/tasks/${id}/replay`} className="button">
          {t('task.replay')}
        </Link>
      </Empty>
    );
  }
  if (status === 'queued') return <Empty icon={MonitorOff} title={t('live.queued')} />;
  return (
    <Body>
      <div className="stack">
        {signIn && <OpenCard item={signIn} />}
        <LiveView path={urlOf('watchTask', { id })} takeAtOnce={!!take} holdsAgent />
      </div>
    </Body>
  );
}
