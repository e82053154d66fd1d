import { GitCommitHorizontal, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { SyncStatus } from '../../contract/skills.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { t } from '../i18n/index.ts';
import { ActionButton } from '../ui/button.tsx';
import { Note } from '../ui/note.tsx';
import { Loaded } from '../ui/states.tsx';
import { Time } from '../ui/time.tsx';

const levels = { updated: 'ok', current: 'ok', refused: 'warning', failed: 'error' } as const;

export function Sync(): ReactNode {
  const isAdmin = useIsAdmin();
  const setSource = isAdmin && (
    <Link href="/settings/system" className="button">
      {t('sync.setSource')}
    </Link>
  );
  return (
    <Loaded query={useApi('getSyncStatus', {})}>
      {(status) => (
        <section className="stack tight" aria-label={t('sync.title')}>
          <div className="card item wrap">
            <GitCommitHorizontal className="muted" />
            <span className="section-title">
              <span className="row">
                <strong>{t(`sync.${status.active.origin}`)}</strong>
                <code>{status.active.commit?.slice(0, 8)}</code>
                {status.pinned && (
                  <span className="tag">{t('sync.pinned', { commit: status.pinned.slice(0, 8) })}</span>
                )}
                {!status.enabled && <span className="tag">{t('sync.off')}</span>}
              </span>
              <small>{status.source ?? t('sync.noSource')}</small>
            </span>
            {status.source ? isAdmin && <Controls {...status} /> : setSource}
          </div>
          {status.lastCheck && (
            <Note
              role="status"
              level={levels[status.lastCheck.outcome]}
              title={t(`sync.${status.lastCheck.outcome}`)}
              actions={<Time at={status.lastCheck.at} />}
            >
              {status.lastCheck.message}
            </Note>
          )}
          {status.problems.map((problem) => (
            <Note key={problem} level="warning">
              {problem}
            </Note>
          ))}
        </section>
      )}
    </Loaded>
  );
}

function Controls({ enabled, pinned, active, canRollBack }: SyncStatus): ReactNode {
  return (
    <div className="row">
      {enabled && (
        <ActionButton icon={RefreshCw} run={() => api.syncSkills({})}>
          {t('sync.now')}
        </ActionButton>
      )}
      {(pinned || active.commit) && (
        <ActionButton run={() => (pinned ? api.unpinSkills({}) : api.pinSkills({}))}>
          {t(pinned ? 'sync.unpin' : 'sync.pin')}
        </ActionButton>
      )}
      {canRollBack && <ActionButton run={() => api.rollBackSkills({})}>{t('sync.rollBack')}</ActionButton>}
      <ActionButton run={() => api.setSetting({ key: 'skills.sync', value: !enabled })}>
        {t(enabled ? 'sync.turnOff' : 'sync.turnOn')}
      </ActionButton>
    </div>
  );
}
