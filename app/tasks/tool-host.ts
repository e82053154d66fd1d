import type { Delivery } from '../agent/tools/delivery.ts';
import type { ToolHost } from '../agent/tools/host.ts';
import { AppError } from '../contract/errors.ts';
import { createTask } from './launch.ts';
import { redactStrings } from './redactors.ts';
import type { Run } from './run.ts';
import { openItem } from './waiting.ts';

const SUBTASK_MINUTES = 15;

/** What the agent's tools do to the task. */
export function toolHostFor(run: Run, deliver: (delivery: Delivery) => void): ToolHost {
  const { parts, id, row, store, workspace, signal } = run;
  const { records, skills, stores, changes, channels } = parts;
  const redact = records.redactorOf(row);
  const author = `task ${id.slice(0, 8)}`;
  return {
    store,
    reachable: row.job.stores.flatMap((storeId) => stores.find(storeId) ?? []),
    workspace,
    planning: row.plan === 'wanted',
    resultSchema: row.job.resultSchema,
    mounted: store
      ? [
          ...(changes?.toolsFor(id) ?? []),
          ...(channels?.mail.toolsFor({ taskId: id, storeId: store.id, workspace }) ?? []),
        ]
      : [],
    deliver,
    checkpoint: (text) => records.addEvent(id, { type: 'checkpoint', text }),
    ask(request) {
      signal.throwIfAborted();
      openItem(parts, id, request);
    },
    async delegate({ id: storeId }, { goal, steps, marketplace }) {
      const target = stores.find(storeId);
      if (!target) throw new AppError('not_found', 'That store has been removed.');
      const { provider, model, autonomy } = row.job;
      const limits = {
        steps: Math.min(steps, target.limits.steps ?? steps),
        minutes: Math.min(SUBTASK_MINUTES, target.limits.minutes ?? SUBTASK_MINUTES),
      };
      const launch = {
        kind: 'agent' as const,
        by: { id: row.userId, name: row.startedBy },
        store: target,
        goal,
        marketplace: marketplace ?? row.marketplace,
        job: { stores: [], planFirst: false, provider, model, autonomy, limits },
        attachments: [],
        parent: id,
      };
      await createTask(parts, launch, (task) => {
        signal.throwIfAborted();
        records.addEvent(id, { type: 'subtask', task, store: target.slug, goal });
      });
    },
    async saveNote(topic, text) {
      if (store) await skills.notes.save(store.id, redact(topic), redact(text), author);
    },
    saveDraft: (draft) => skills.drafts.add(redactStrings(draft, redact), author),
  };
}
