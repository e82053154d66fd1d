import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Changes } from '../../changes/changes.ts';
import type { changeOperations, changeRoutes } from '../../contract/changes.ts';
import type { Handlers } from '../handlers.ts';

export function changeSetHandlers({
  changes,
}: {
  changes: Changes;
}): Handlers<typeof changeOperations & typeof changeRoutes> {
  return {
    getCard: ({ id }, caller) => changes.card(caller, id),
    markCardAsRead: ({ id }, caller) => changes.markAsRead(caller, id),
    listSiteReads: () => changes.reads.list(),
    acceptSiteRead: ({ id }, caller) => changes.reads.accept(id, caller.name),
    removeSiteRead: ({ id }) => changes.reads.remove(id),
    listChangeSets: (filter, caller) => changes.list(caller, filter),
    getChangeSet: ({ id }, caller) => changes.get(caller, id),
    editChangeSet: ({ id, rows }, caller) => changes.edit(caller, id, rows),
    applyChangeSet: ({ id }, caller) => changes.apply(caller, id),
    undoChangeSet: ({ id }, caller) => changes.undo(caller, id),
    listLedger: (filter, caller) => changes.ledger.list(caller, filter),
    async exportLedger(filter, caller, { response }) {
      const lines = changes.ledger.csv(caller, filter);
      await pipeline(Readable.from(lines), response.attachment('ledger.csv'));
    },
  };
}
