import { ArrowRight, CheckCheck, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { InboxItem } from '../../contract/inbox.ts';
import { api } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { Section } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { Time } from '../ui/time.tsx';
import { ItemBody } from './item-body.tsx';
import { kindIcons } from './kinds.ts';
import { useInbox } from './use-inbox.ts';

const PAGE = 10;

export function InboxList(): ReactNode {
  const inbox = useInbox();
  const [shown, setShown] = useState(PAGE);
  const failures = inbox.data?.filter((item) => item.kind === 'failure') ?? [];
  // Oldest first, so that a new item never pushes another's Approve under the pointer.
  const waiting = inbox.data
    ?.filter((item) => item.kind !== 'failure')
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  const items = [...(waiting ?? []), ...failures];
  const dismissAll = async (): Promise<void> => {
    for (const { id } of failures) await api.approve({ id });
  };
  return (
    <Section
      title={t('inbox.title')}
      actions={
        failures.length > 1 && (
          <ActionButton tone="quiet" run={dismissAll}>
            {t('inbox.dismissFailures', { count: failures.length })}
          </ActionButton>
        )
      }
    >
      <div className="card list">
        <Loaded query={inbox}>
          {() =>
            items.length ? (
              items.slice(0, shown).map((item, index) => <InboxRow key={item.id} item={item} first={index === 0} />)
            ) : (
              <p className="item muted">
                <CheckCheck className="ok" /> {t('inbox.empty')}
              </p>
            )
          }
        </Loaded>
      </div>
      {items.length > shown && <Button onClick={() => setShown(shown + PAGE * 5)}>{t('showMore')}</Button>}
    </Section>
  );
}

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
          {open || item.kind === 'plan' || item.kind === 'failure' ? item.goal : item.summary}
        </span>
        <span className="clip muted where">{item.storeName ?? (item.task && t('task.severalStores'))}</span>
        <Time at={item.createdAt} />
        <ChevronRight className="chevron" />
      </summary>
      {open && (
        <div className="stack tight">
          <ItemBody item={item} />
          {item.task && (
            <Link href={`/tasks/${item.task}`} className="status">
              {t('inbox.openTask')} <ArrowRight />
            </Link>
          )}
        </div>
      )}
    </details>
  );
}
