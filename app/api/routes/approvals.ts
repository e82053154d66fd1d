import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { alertItems, dismissItem } from '../../alerts/inbox.ts';
import { say } from '../../alerts/messages.ts';
import type { alertOperations } from '../../contract/alerts.ts';
import type { changeOperations, changeRoutes } from '../../contract/changes.ts';
import type { effectOperations } from '../../contract/effects.ts';
import { AppError } from '../../contract/errors.ts';
import type { inboxOperations } from '../../contract/inbox.ts';
import { readerOf } from '../admission.ts';
import type { Handlers, Served } from '../handlers.ts';

export function approvalHandlers({
  changes,
  approvals,
  alerts,
}: Served): Handlers<typeof changeOperations & typeof changeRoutes & typeof inboxOperations> {
  return {
    getCard: ({ id }, caller) => changes.cards.get(caller, id),
    markCardAsRead: ({ id }, caller) => changes.markAsRead(caller, id),
    listSiteReads: () => changes.reads.list(),
    acceptSiteRead: ({ id }, caller) => changes.reads.accept(id, caller.name),
    removeSiteRead: ({ id }) => changes.reads.remove(id),
    listChangeSets: (filter, caller) => changes.list(caller, filter),
    getChangeSet: ({ id }, caller) => changes.get(caller, id),
    editChangeSet: ({ id, rows }, caller) => changes.edit(caller, id, rows),
    applyChangeSet: ({ id }, caller) => changes.apply(caller, id),
    undoChangeSet: ({ id, rows }, caller) => changes.undo(caller, id, rows),
    retryChangeSet: ({ id }, caller) => changes.retry(caller, id),
    listLedger: (filter, caller) => changes.ledger.list(caller, filter),
    async exportLedger(filter, caller, { request, response }) {
      const lines = changes.ledger.csv(caller, filter, readerOf(request));
      await pipeline(Readable.from(lines), response.attachment('ledger.csv'));
    },
    listInbox: ({ task }, caller) => [...approvals.list(caller, task), ...(task ? [] : alertItems(alerts, caller))],
    approve: ({ id, text }, caller) =>
      dismissItem(alerts, caller, id) ?? approvals.decide(caller, id, 'approved', text),
    deny: ({ id, text }, caller) => dismissItem(alerts, caller, id) ?? approvals.decide(caller, id, 'denied', text),
    answer({ id, text }, caller) {
      if (alerts.find(caller, id)) throw new AppError('invalid', say.onlyDismissed());
      return approvals.decide(caller, id, 'answered', text);
    },
  };
}

export function effectHandlers({ effects }: Served): Handlers<typeof effectOperations> {
  return { getEffect: ({ id }, caller) => effects.of(caller, id) };
}

export function alertHandlers({ alerts, stores }: Served): Handlers<typeof alertOperations> {
  return {
    listAlerts: ({ state, store }, caller) =>
      alerts.list(caller, { state, storeId: store && stores.resolve(caller, store).id }),
    dismissAlerts: ({ ids }, caller) => alerts.dismiss(caller, ids),
    snoozeAlerts: ({ ids, days }, caller) => alerts.snooze(caller, ids, days),
    restoreAlerts: ({ ids }, caller) => alerts.restore(caller, ids),
  };
}
