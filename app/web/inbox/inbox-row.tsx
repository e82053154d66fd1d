import { ArrowRight, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { InboxItem } from '../../contract/inbox.ts';
import { parseSubject } from '../../contract/subjects.ts';
import { useApi } from '../api/cache.ts';
import { itemNames, outcomeInWords } from '../changes/words.tsx';
import { type MessageKey, t } from '../i18n/index.ts';
import { Time } from '../ui/time.tsx';
import { kindIcons } from './ask-card.tsx';
import { ItemBody } from './item-body.tsx';

export function InboxRow({ item, first }: { item: InboxItem; first: boolean }): ReactNode {
  const [open, setOpen] = useState(first && item.kind !== 'failure');
  const Icon = kindIcons[item.kind];
  return (
    <details className="inbox-row" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="item">
        <span className={`status kind ${item.kind === 'failure' ? 'error' : 'warning'}`}>
          <Icon /> {t(`kind.${item.kind}`)}
        </span>
        <span className="clip grow lead">
          <Gist item={item} open={open} />
        </span>
        <span className="clip muted where">{item.storeName ?? (item.task && t('task.severalStores'))}</span>
        <Time at={item.createdAt} />
        <ChevronRight className="chevron" />
      </summary>
      {open && (
        <div className="stack tight">
          <ItemBody item={item} />
          <Source item={item} />
        </div>
      )}
    </details>
  );
}

function sourceOf(item: InboxItem): [href: string, label: MessageKey] | undefined {
  const subject = parseSubject(item.subject);
  if (item.task) return [`/tasks/${item.task}`, 'inbox.openTask'];
  if (subject?.type === 'routine') return [`/routines/${subject.id}?version=${subject.version}`, 'routine.open'];
  if (subject?.type === 'batch') return [`/batches/${subject.id}`, 'batch.open'];
  if (subject?.type === 'connection') return [`/stores/${subject.store}/connections`, 'inbox.openSettings'];
  if (subject?.type === 'mailbox') return [`/settings/mail?edit=${subject.id}`, 'inbox.openSettings'];
  return subject?.type === 'chat' ? [`/settings/chat?edit=${subject.id}`, 'inbox.openSettings'] : undefined;
}

function Source({ item }: { item: InboxItem }): ReactNode {
  const source = sourceOf(item);
  return (
    source && (
      <Link href={source[0]} className="status">
        {t(source[1])} <ArrowRight />
      </Link>
    )
  );
}

/** An item in one line. Where the server's English has a record behind it, that is worded in the reader's language. */
function Gist({ item, open }: { item: InboxItem; open: boolean }): ReactNode {
  const subject = parseSubject(item.subject);
  if (subject?.type === 'routine') return t('gist.routine', { name: subject.id, version: subject.version });
  if (subject?.type === 'batch') return t('gist.batch', { name: item.goal });
  if (subject?.type === 'mailbox' || subject?.type === 'chat') return t(`gist.${subject.type}`);
  if (!open && subject?.type === 'outcome' && item.task)
    return <SetGist id={subject.id} task={item.task} otherwise={item.goal} />;
  if (open || item.kind === 'plan' || item.kind === 'failure') return item.goal;
  if (subject?.type === 'site') return t('gist.site', { site: subject.id });
  if (subject?.type === 'card') return <CardGist id={subject.id} otherwise={item.goal} />;
  if (subject?.type === 'changes' && item.task)
    return <SetGist id={subject.id} task={item.task} otherwise={item.goal} />;
  return item.summary;
}

function CardGist({ id, otherwise }: { id: string; otherwise: string }): ReactNode {
  const card = useApi('getCard', { id }).data;
  return card ? [itemNames(card.action.deed), card.summary].filter(Boolean).join(': ') : otherwise;
}

function SetGist({ id, task, otherwise }: { id: string; task: string; otherwise: string }): ReactNode {
  const set = useApi('listChangeSets', { task }).data?.find((each) => each.id === id);
  if (!set) return otherwise;
  return `${set.title} · ${set.counts.proposed ? t('set.rowCount', { count: set.counts.proposed }) : outcomeInWords(set)}`;
}
