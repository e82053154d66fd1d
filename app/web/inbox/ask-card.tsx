import type { ReactNode } from 'react';
import type { InboxKind } from '../../contract/events.ts';
import type { InboxItem } from '../../contract/inbox.ts';
import { t } from '../i18n/index.ts';
import { ItemBody } from './item-body.tsx';
import { kindIcons } from './kinds.ts';

export function AskCard({ kind, open, children }: { kind: InboxKind; open?: boolean; children: ReactNode }): ReactNode {
  const Icon = kindIcons[kind];
  return (
    <div className={`card ask stack tight ${open ? 'open' : ''}`} role="group" aria-label={t(`kind.${kind}`)}>
      <span className={`status ${open ? 'warning' : ''}`}>
        <Icon /> {t(`kind.${kind}`)}
      </span>
      {children}
    </div>
  );
}

export function OpenCard({ item }: { item: InboxItem }): ReactNode {
  return (
    <AskCard kind={item.kind} open>
      <ItemBody item={item} />
    </AskCard>
  );
}
