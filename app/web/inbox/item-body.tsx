import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { InboxItem } from '../../contract/inbox.ts';
import { parseSubject } from '../../contract/subjects.ts';
import { useApi } from '../api/cache.ts';
import { ActionCard } from '../changes/action-card.tsx';
import { DecidedCard } from '../changes/card-facts.tsx';
import { UnfinishedSet } from '../changes/set-outcome.tsx';
import { ProposedSet } from '../changes/set-view.tsx';
import { Counts } from '../changes/words.tsx';
import { t } from '../i18n/index.ts';
import { ProposedRoutine } from '../routines/proposed.tsx';
import { Code, Markdown } from '../ui/text.tsx';
import { ItemControls } from './responses.tsx';

/** What waits, with what a person can do about it; the same wherever it shows. */
export function ItemBody({ item }: { item: InboxItem }): ReactNode {
  const subject = parseSubject(item.subject);
  if (subject?.type === 'card') return <ActionCard id={subject.id} item={item.id} />;
  if (subject?.type === 'changes') return <ProposedSet id={subject.id} />;
  if (subject?.type === 'routine')
    return <ProposedRoutine name={subject.id} version={subject.version} item={item.id} />;
  const request =
    subject?.type === 'site' ? <SiteRequest site={subject.id} text={item.text} /> : <Markdown text={item.text} />;
  return (
    <>
      {subject?.type === 'outcome' ? (
        <UnfinishedSet id={subject.id} />
      ) : item.kind === 'failure' ? (
        <Failure item={item} />
      ) : (
        request
      )}
      <ItemControls item={item} />
    </>
  );
}

function Failure({ item: { task, goal, text } }: { item: InboxItem }): ReactNode {
  return (
    <>
      {task ? <Reason id={task} /> : <strong>{goal}</strong>}
      {task ? <Code>{text}</Code> : <Markdown text={text} />}
    </>
  );
}

function Reason({ id }: { id: string }): ReactNode {
  const reason = useApi('getTask', { id }).data?.reason;
  return reason && <strong>{t(`reason.${reason}`)}</strong>;
}

/** An agent's first contact with a site. The item's text ends with the address, in a code block. */
export function SiteRequest({ site, text }: { site: string; text: string }): ReactNode {
  const address = /```\n(.*)\n```$/.exec(text)?.[1];
  return (
    <>
      <strong>{t('gist.site', { site })}</strong>
      <p>{t('site.request')}</p>
      {address && <Code>{address}</Code>}
    </>
  );
}

/** What a task once asked, as its conversation keeps it. */
export function PastRequest({ asked }: { asked: Pick<InboxItem, 'text' | 'subject'> }): ReactNode {
  const subject = parseSubject(asked.subject);
  if (subject?.type === 'card') return <DecidedCard id={subject.id} otherwise={<Markdown text={asked.text} />} />;
  if (subject?.type === 'changes') return <PastSet id={subject.id} text={asked.text} />;
  if (subject?.type === 'site') return <SiteRequest site={subject.id} text={asked.text} />;
  return <Markdown text={asked.text} />;
}

function PastSet({ id, text }: { id: string; text: string }): ReactNode {
  const set = useApi('getChangeSet', { id }).data;
  if (!set) return <Markdown text={text} />;
  return (
    <>
      <strong>{set.title}</strong>
      <Counts set={set} />
      <Link href={`/changes/sets/${id}`} className="status accent">
        {t('set.open')}
      </Link>
    </>
  );
}
