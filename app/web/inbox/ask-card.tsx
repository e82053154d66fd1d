import type { ReactNode } from 'react';
import type { InboxKind } from '../../contract/events.ts';
import type { InboxItem } from '../../contract/inbox.ts';
import { t } from '../i18n/index.ts';
import { Markdown } from '../ui/text.tsx';
import { kindIcons } from './kinds.ts';
import { Response } from './responses.tsx';

interface AskCardProps {
  kind: InboxKind;
  text: string;
  /** Given while it still waits for an answer. */
  open?: InboxItem;
}

export function AskCard({ kind, text, open }: AskCardProps): ReactNode {
  const Icon = kindIcons[kind];
  return (
    <div className={`card ask stack tight ${open ? 'open' : ''}`} role="group" aria-label={t(`kind.${kind}`)}>
      <span className={`status ${open ? 'warning' : ''}`}>
        <Icon /> {t(`kind.${kind}`)}
      </span>
      <Markdown text={text} />
      {open && <Response item={open} />}
    </div>
  );
}
