import { hash } from 'node:crypto';
import { lowerOf } from '../changes/autonomy.ts';
import type { TaskDesk, TaskFacts } from '../changes/desk.ts';
import type { ChannelDesk } from '../channels/parts.ts';
import type { Autonomy } from '../contract/actions.ts';
import { AppError } from '../contract/errors.ts';
import type { Decisions } from './decisions.ts';
import { createTask } from './launch.ts';
import type { Leases } from './queue/leases.ts';
import type { Parts } from './parts.ts';
import { maySee, type TaskRow } from './records/row.ts';
import { programOf } from './runs/program.ts';
import { openItem, wake } from './waiting.ts';

function autonomyOf({ plan, job }: TaskRow): Autonomy | undefined {
  if (plan === 'wanted') return 'read-only';
  // An agent that takes over could propose again what the routine has done, and a trusted store would not ask.
  return job.routine?.wrote ? lowerOf('standard', job.autonomy) : job.autonomy;
}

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
        autonomy: autonomyOf(row),
        script: program ? hash('sha256', JSON.stringify(program)) : null,
        ended: row.endedAt !== null,
      };
    },
    maySee: (caller, id) => records.select('WHERE id = ?', id).some((row) => maySee(caller, row)),
    redact: (id, text) => records.redactorOf(records.get(id))(text),
    ask: (id, approval) => openItem(parts, id, { kind: 'approval', ...approval }),
    warn: (id, text) => openItem(parts, id, { kind: 'failure', text }),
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
  const { records, inbox, mail, alerts } = parts;
  return {
    createdAt: (id) => records.get(id).createdAt,
    redact: (id, text) => records.redactorOf(records.get(id))(text),
    wake: (id, text) =>
      records.atomically(() => {
        mail.post(id, 'system', text);
        wake(parts, id);
      }),
    raise: (subject, title, text) => alerts.raise(title, { kind: 'failure', subject, text }),
    clear: (subject) => alerts.clear(subject),
    isOpen: (itemId) => inbox.find(itemId)?.decision === null,
  };
}
