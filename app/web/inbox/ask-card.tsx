import {
  BellRing,
  CircleX,
  ClipboardList,
  KeyRound,
  type LucideIcon,
  MessageCircleQuestion,
  ShieldQuestion,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { InboxKind } from '../../contract/events.ts';
import type { InboxItem } from '../../contract/inbox.ts';
import { t } from '../i18n/index.ts';
import { ItemBody } from './item-body.tsx';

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

export const kindIcons: Record<InboxKind, LucideIcon> = {
  question: MessageCircleQuestion,
  plan: ClipboardList,
  approval: ShieldQuestion,
  sign_in: KeyRound,
  failure: CircleX,
  alert: BellRing,
};
