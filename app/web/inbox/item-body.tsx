import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { InboxItem } from '../../contract/inbox.ts';
import { ActionCard } from '../changes/action-card.tsx';
import { ProposedSet } from '../changes/set-view.tsx';
import { t } from '../i18n/index.ts';
import { Code, Markdown } from '../ui/text.tsx';
import { Response } from './responses.tsx';

type Asked = Pick<InboxItem, 'kind' | 'text' | 'subject'>;

function idIn({ subject }: Asked, prefix: 'card:' | 'changes:'): string | undefined {
  return subject?.startsWith(prefix) ? subject.slice(prefix.length) : undefined;
}

export function AskedText({ asked }: { asked: Asked }): ReactNode {
  const set = idIn(asked, 'changes:');
  if (asked.kind === 'failure') return <Code>{asked.text}</Code>;
  return (
    <>
      <Markdown text={asked.text} />
      {set && (
        <Link href={`/changes/sets/${set}`} className="status accent">
          {t('set.open')}
        </Link>
      )}
    </>
  );
}

/** What waits, with what a person can do about it; the same wherever it shows. */
export function ItemBody({ item }: { item: InboxItem }): ReactNode {
  const [card, set] = [idIn(item, 'card:'), idIn(item, 'changes:')];
  if (card) return <ActionCard id={card} item={item.id} />;
  if (set) return <ProposedSet id={set} item={item.id} />;
  return (
    <>
      <AskedText asked={item} />
      <Response item={item} />
    </>
  );
}
