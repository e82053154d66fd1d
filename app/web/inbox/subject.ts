import type { InboxItem } from '../../contract/inbox.ts';

/** Takes apart `<type>:<id>` (a card, changes, a batch, a mailbox or a chat) or `routine:<name>:<version>`. */
export function subjectOf({ subject }: Pick<InboxItem, 'subject'>): { type: string; id: string; version: string } {
  const [type = '', id = '', version = ''] = subject?.split(':') ?? [];
  return { type, id, version };
}
