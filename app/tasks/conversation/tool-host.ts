import type { Delivery } from '../../agent/tools/delivery.ts';
import type { ToolHost } from '../../agent/tools/host.ts';
import { AppError } from '../../contract/errors.ts';
import { saveAndReplay } from '../authoring.ts';
import { createTask } from '../launch.ts';
import { redactStrings } from '../records/redactors.ts';
import type { Run } from '../runs/run.ts';
import { openItem } from '../waiting.ts';

const SUBTASK_MINUTES = 15;

function routineSaverFor({ parts, id, row, store, signal }: Run, savedBy: string): ToolHost['saveRoutine'] {
  const { routine, distils } = row.job;
  const name = (routine ?? distils)?.name;
  if (!name || !store) return undefined;
  return async ({ code, note, params }) => {
    const given = { params: { ...routine?.params, ...params }, asOf: routine?.asOf ?? { at: row.createdAt } };
    const draft = {
      name,
      code,
      note,
      savedBy,
      source: routine ? ('repair' as const) : ('distilled' as const),
      ...given,
    };
    await saveAndReplay(parts, draft, { by: { id: row.userId, name: row.startedBy }, store, parent: id }, (task) => {
      signal.throwIfAborted();
      parts.records.addEvent(id, { type: 'subtask', task, store: store.slug, goal: parts.records.get(task).goal });
    });
  };
}

/** What the agent's tools do to the task. */
export function toolHostFor(run: Run, deliver: (delivery: Delivery) => void): ToolHost {
  const { parts, id, row, store, workspace, signal } = run;
  const { records, stores } = parts;
  const redact = records.redactorOf(row);
  const author = `task ${id.slice(0, 8)}`;
  return {
    parts,
    taskId: id,
    author,
    store,
    reachable: row.job.stores.flatMap((storeId) => stores.find(storeId) ?? []),
    workspace,
    planning: row.plan === 'wanted',
    resultSchema: row.job.resultSchema,
    signal,
    redact: (value) => redactStrings(value, redact),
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
    saveRoutine: routineSaverFor(run, author),
  };
}
