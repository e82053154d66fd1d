import { Play, RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { type ChangeSet, tallyOf } from '../../contract/changes.ts';
import { api } from '../api/client.ts';
import { formatNumber } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { ActionButton } from '../ui/button.tsx';
import { Note } from '../ui/note.tsx';
import { LinkedSet } from './set-view.tsx';
import { outcomeInWords } from './words.tsx';

/** What has come of an approved set, in words, and how far it is while a task is at work on it. */
export function SetOutcome({ set, isRunning = false }: { set: ChangeSet; isRunning?: boolean }): ReactNode {
  const tally = set.status === 'approved' || set.status === 'finished' ? tallyOf(set) : [];
  if (!tally.length) return null;
  const count = (kinds: typeof tally): number => kinds.reduce((sum, [, rows]) => sum + rows, 0);
  const [total, done] = [count(tally), count(tally.filter(([kind]) => kind !== 'left'))];
  if (isRunning && !set.stop) {
    const words = t('set.progress', { done: formatNumber(done), total: formatNumber(total) });
    return (
      <div className="stack tight">
        {words}
        <div className="progress" aria-hidden>
          <i className="ok" style={{ flex: done }} />
          <i className="muted" style={{ flex: total - done }} />
        </div>
      </div>
    );
  }
  const words = outcomeInWords(set);
  if (tally.every(([kind]) => kind === 'changed' || kind === 'undone')) return <p>{words}</p>;
  return (
    <Note level="warning">
      {words} {set.stop && <small className="muted">{set.stop.detail}</small>}
    </Note>
  );
}

/** For a set whose task has ended. */
export function ApplyOrRetryButtons({ set: { id, counts, retriedBy } }: { set: ChangeSet }): ReactNode {
  return (
    <>
      {!!(counts.approved || counts.sent || counts.unknown) && (
        <ActionButton icon={Play} run={() => api.applyChangeSet({ id })}>
          {t('set.applyRest')}
        </ActionButton>
      )}
      {!!counts.failed && !retriedBy && (
        <ActionButton
          icon={RotateCcw}
          run={() => api.retryChangeSet({ id })}
          onDone={(again: ChangeSet) => navigate(`/changes/sets/${again.id}`)}
        >
          {t('set.retry')}
        </ActionButton>
      )}
    </>
  );
}

/** In the inbox, for a set that was not wholly applied. */
export function UnfinishedSet({ id }: { id: string }): ReactNode {
  return (
    <LinkedSet id={id}>
      {(set) => (
        <>
          <SetOutcome set={set} />
          <div className="row">
            <ApplyOrRetryButtons set={set} />
          </div>
        </>
      )}
    </LinkedSet>
  );
}
