import type { ChannelDeps } from '../parts.ts';
import type { Listing } from './listing.ts';
import type { Mailboxes } from './mailboxes.ts';
import type { Watch } from './watch.ts';

export interface MailParts extends ChannelDeps {
  mailboxes: Mailboxes;
  watch: Watch;
  listing: Listing;
}

/** Who is asking. It never comes from a tool's input. */
export interface MailTask {
  taskId: string;
  storeId: string;
  workspace: string;
}
