import { z } from 'zod';
import { outcomeOf } from '../contract/changes.ts';
import { type CallingTask, type TaskOperation, taskOperation } from '../task-api/operation.ts';
import type { ApiApplier } from './appliers/api/api-applier.ts';
import type { FileApplier } from './appliers/file/file-applier.ts';
import { pageOperations } from './appliers/page/calls.ts';
import type { PageApplier } from './appliers/page/page-applier.ts';
import type { ChangeDeps } from './deps.ts';
import type { Applying } from './sets/applying.ts';
import { howToApply } from './sets/approved.ts';
import { OfSet, Proposal } from './sets/proposal.ts';
import type { Proposing } from './sets/proposing.ts';
import type { RowStates } from './sets/row-states.ts';
import { OPEN, type Sets, type StoredRow, type StoredSet } from './sets/sets.ts';
import type { SetViews } from './sets/views.ts';

interface CallDeps extends Pick<ChangeDeps, 'database' | 'records' | 'settings' | 'stores'> {
  sets: Sets;
  states: RowStates;
  views: SetViews;
  proposing: Proposing;
  applying: Applying;
  pages: PageApplier;
  files: FileApplier;
  apis: ApiApplier;
}

const CHECKED = {
  id: null,
  status: 'checked',
  next: 'The rows are valid. This task is read-only, so they were not proposed: report them instead.',
};

function nextStep({ decision, decidedBy }: StoredSet, rows: () => StoredRow[]): string {
  if (!decision) return 'It waits for approval. Apply nothing yet.';
  return decision === 'approved'
    ? howToApply(rows())
    : `It was ${decision} by ${decidedBy}. Make none of these changes.`;
}

/** What a task can do with change sets, from Python or through a tool. */
export function changeSetOperations(deps: CallDeps): TaskOperation[] {
  const { database, settings, sets, states, views, proposing, applying, pages, files, apis } = deps;
  const find = (id: string, { taskId, storeId }: CallingTask): StoredSet =>
    sets.get(id, { id: taskId, name: '', role: 'member', stores: [storeId ?? ''] });
  const hold = (id: string, task: CallingTask): StoredSet => applying.hold(find(id, task), task.taskId);
  const summary = (set: StoredSet): object => {
    const shown = views.summary(set);
    const { id, status, counts, site, marketplace, stop } = shown;
    const next = status === 'finished' ? 'Nothing is left to send.' : nextStep(set, () => sets.rows(set));
    return { id, status, counts, site, marketplace, stop, outcome: outcomeOf(shown), next };
  };

  return [
    taskOperation({
      call: 'changes.propose',
      tool: {
        name: 'propose_changes',
        description:
          'Propose exact changes to bids, budgets, prices, stock or states, for one approval. For many rows use the Python function of this name.',
      },
      input: Proposal,
      async run(proposal, { taskId, recall }) {
        const set = await proposing.propose(taskId, proposal, recall);
        return set ? summary(set) : CHECKED;
      },
    }),
    taskOperation({
      call: 'changes.check',
      tool: {
        name: 'check_changes',
        description:
          'Have the server read an approved change set’s values itself: on the page that you will save, before you type, and again afterwards.',
      },
      input: OfSet.extend({
        file: z
          .string()
          .max(4000)
          .nullish()
          .describe('An export that the browser has just downloaded; else the open page'),
      }),
      /** `seen` numbers the rows that the page or the file showed, and `ready` those that may now be sent. */
      async run({ id, file }, task) {
        const set = hold(id, task);
        const open = sets.rows(set, ...OPEN);
        const observed = await (file ? files.read(set, open, file) : pages.read(set, open, {}));
        const numbers = observed.map(({ row }) => row.n);
        const current = new Map(sets.stillOpen(set, numbers).map((row) => [row.n, { set, row }]));
        const seen = database.transaction(() =>
          observed.flatMap((observation) => {
            const item = current.get(observation.row.n);
            if (!item) return [];
            const comparison = states.compare(item, observation);
            if (comparison === 'differs') states.conclude(item, true);
            return comparison === 'stale' || comparison === 'busy' ? [] : item.row.n;
          }),
        )();
        const ready = sets.rows(set, 'approved').flatMap((row) => (states.readiness({ set, row }) ? row.n : []));
        return { id: set.id, counts: sets.counts(set), seen, ready };
      },
    }),
    taskOperation({
      call: 'changes.get',
      input: OfSet,
      run({ id }, task) {
        const set = find(id, task);
        const rows = sets
          .rows(set)
          .map(({ setId: _set, sentAt: _sent, armed: _armed, reason: _reason, ...row }) => row);
        return { ...summary(set), rows };
      },
    }),
    taskOperation({
      call: 'changes.sheet',
      input: OfSet.extend({ partner: z.string().nullish() }),
      run: ({ id, partner }, task) => files.write(hold(id, task), partner ?? undefined),
    }),

    // The steps of apply_changes().
    taskOperation({
      call: 'changes.api',
      input: OfSet,
      async run({ id }, task) {
        const outcome = await apis.apply(hold(id, task), { seconds: settings.get('engine.callSeconds') / 2 });
        return { ...summary(find(id, task)), ...outcome };
      },
    }),
    ...pageOperations({ ...deps, hold, summary }),
  ];
}
