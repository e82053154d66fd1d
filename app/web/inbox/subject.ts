import type { InboxItem } from '../../contract/inbox.ts';

/** Takes apart `card:<id>`, `changes:<id>`, `mailbox:<id>`, `chat:<id>` or `routine:<name>:<version>`. */
export function subjectOf({ subject }: Pick<InboxItem, 'subject'>): { type: string; id: string; version: string } {
  const [type = '', id = '', version = ''] = subject?.split(':') ?? [];
  return { type, id, version };
}
