import { createHash } from 'node:crypto';
import type { TaskDesk, TaskFacts } from '../changes/desk.ts';
import type { ChannelDesk } from '../channels/parts.ts';
import { AppError } from '../contract/errors.ts';
import type { Decisions } from './decisions.ts';
import { createTask } from './launch.ts';
import type { Leases } from './leases.ts';
import type { Parts } from './parts.ts';
import { maySee } from './row.ts';
import { programOf } from './program.ts';
import { openItem, wake } from './waiting.ts';

/** Tasks as the gate and change sets see them. */
export function deskFor(parts: Parts, leases: Leases, decisions: Decisions): TaskDesk {
  const { records, inbox, stores, vault } = parts;
  return {
    facts(id): TaskFacts {
      const row = records.get(id);
      const program = programOf(parts, row);
      return {
        id,
        storeId: row.storeId,
        startedBy: row.startedBy,
        autonomy: row.plan === 'wanted' ? 'read-only' : row.job.autonomy,
        script: program ? createHash('sha256').update(JSON.stringify(program)).digest('hex') : null,
        ended: row.endedAt !== null,
      };
    },
    maySee: (caller, id) => records.select('WHERE id = ?', id).some((row) => maySee(caller, row)),
    redact: (id, text) => records.redactorOf(records.get(id))(text),
    ask: (id, approval) => openItem(parts, id, { kind: 'approval', ...approval }),
    async approve(caller, id, subject) {
      const item = inbox.openFor(id).find((each) => each.subject === subject);
      if (!item) throw new AppError('conflict', 'This no longer waits for a decision. Nothing was changed.');
      await decisions.decide(caller, item.id, 'approved');
    },
    lease: (id) => leases.of(id),
    async launch(by, { storeId, goal, marketplace, script }, then) {
      const store = stores.find(storeId);
      if (!store) throw new AppError('not_found', 'That store has been removed.');
      const job = { stores: [], planFirst: false, limits: {}, script: script && vault.seal(script).toString('base64') };
      await createTask(
        parts,
        { kind: script ? 'script' : 'agent', by, store, goal, marketplace, job, attachments: [] },
        then,
      );
    },
  };
}

/** Tasks and the inbox as mail and chat see them. */
export function channelDeskFor(parts: Parts): ChannelDesk {
  const { records, inbox, mail, feed, channels } = parts;
  const openAbout = (subject: string) => inbox.alerts().find((alert) => alert.subject === subject);
  return {
    createdAt: (id) => records.get(id).createdAt,
    redact: (id, text) => records.redactorOf(records.get(id))(text),
    wake(id, text) {
      mail.post(id, 'system', text);
      wake(parts, id);
    },
    raise(subject, title, text) {
      if (openAbout(subject)) return;
      records.atomically(() => {
        const id = inbox.add({ title }, { kind: 'failure', subject, text });
        channels?.chats.itemOpened({
          id,
          kind: 'failure',
          task: null,
          storeName: null,
          goal: title,
          text,
          inBatch: false,
        });
      });
      feed.publish({ topic: 'inbox', storeId: null });
    },
    clear(subject) {
      const alert = openAbout(subject);
      if (!alert) return;
      inbox.close(alert.id, 'withdrawn');
      feed.publish({ topic: 'inbox', storeId: null });
    },
    isOpen: (itemId) => inbox.startingWith(itemId).some(({ decision }) => !decision),
  };
}
