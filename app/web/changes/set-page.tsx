import { Square, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { hasEnded } from '../../contract/events.ts';
import type { ChangeSet } from '../../contract/changes.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { Status } from '../tasks/status.tsx';
import { ActionButton } from '../ui/button.tsx';
import { ConfirmButton } from '../ui/dialog.tsx';
import { Body, Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { SetEffectSection } from './set-effect.tsx';
import { ApplyOrRetryButtons, SetOutcome } from './set-outcome.tsx';
import { SetView } from './set-view.tsx';
import { Counts } from './words.tsx';

const RELATED = ['undoes', 'undoneBy', 'retries', 'retriedBy'] as const;

export function SetPage({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useApi('getChangeSet', { id })}>
      {(set) => (
        <Page title={set.title} parent={{ href: '/changes', label: t('nav.changes') }} actions={<Controls set={set} />}>
          <Body>
            <div className="row">
              <div className="section-title" role="status">
                <Counts set={set} />
              </div>
              <div className="row">
                {RELATED.map(
                  (link) =>
                    set[link] && (
                      <Link key={link} href={`/changes/sets/${set[link]}`} className="button quiet">
                        {t(`set.${link}`)}
                      </Link>
                    ),
                )}
                <Link href={`/tasks/${set.task}`} className="button quiet">
                  {t('inbox.openTask')}
                </Link>
                <Link href={`/changes/ledger?changeSet=${id}`} className="button quiet">
                  {t('changes.ledger')}
                </Link>
              </div>
            </div>
            <Progress set={set} />
            {!!set.counts.verified && set.status === 'finished' && <SetEffectSection set={set} />}
            <SetView set={set} pageSize={25} />
          </Body>
        </Page>
      )}
    </Loaded>
  );
}

function Progress({ set }: { set: ChangeSet }): ReactNode {
  const status = useApi('getTask', { id: set.task }).data?.status;
  return status && <SetOutcome set={set} isRunning={!hasEnded(status)} />;
}

function Controls({ set }: { set: ChangeSet }): ReactNode {
  const { task, counts } = set;
  const status = useApi('getTask', { id: task }).data?.status;
  if (status && !hasEnded(status)) {
    return (
      set.status === 'approved' && (
        <>
          <Status status={status} />
          <ActionButton icon={Square} run={() => api.stopTask({ id: task })}>
            {t('task.stop')}
          </ActionButton>
        </>
      )
    );
  }
  return (
    <>
      <ApplyOrRetryButtons set={set} />
      {!!(counts.verified || counts.unknown) && !set.undoneBy && <Undo set={set} />}
    </>
  );
}

/** It only proposes, unless rows are still to be sent: those it drops at once. */
function Undo({ set: { id, counts } }: { set: ChangeSet }): ReactNode {
  const undo = {
    icon: Undo2,
    title: t('set.undo.hint'),
    children: t('set.undo'),
    run: () => api.undoChangeSet({ id }),
    onDone: (inverse: ChangeSet) => navigate(`/changes/sets/${inverse.id}`),
  };
  if (!counts.approved) return <ActionButton {...undo} />;
  return (
    <ConfirmButton
      {...undo}
      question={t('set.undo.question')}
      consequence={t('set.undo.consequence', { count: counts.approved })}
      verb={t('set.undo')}
    />
  );
}
