import { z } from 'zod';
import { changedFieldName } from '../../../contract/change-messages.ts';
import { ApplyStop, MAX_CHANGE_ROWS } from '../../../contract/changes.ts';
import { AppError } from '../../../contract/errors.ts';
import { SentText } from '../../../contract/operation.ts';
import { packJson } from '../../../contract/stored-text.ts';
import { mapParams } from '../../../contract/text.ts';
import { type CallingTask, type TaskOperation, taskOperation } from '../../../task-api/operation.ts';
import type { ChangeDeps } from '../../deps.ts';
import { say } from '../../messages.ts';
import { fieldNamed, namesOtherAmount } from '../../sets/fields.ts';
import { OfSet } from '../../sets/proposal.ts';
import type { RowStates } from '../../sets/row-states.ts';
import { OPEN, type Sets, type StoredSet } from '../../sets/sets.ts';
import type { PageApplier } from './page-applier.ts';
import { SAVE_MS } from './page-sending.ts';

interface PageCallDeps extends Pick<ChangeDeps, 'database' | 'records' | 'settings' | 'stores'> {
  sets: Sets;
  states: RowStates;
  pages: PageApplier;
  /** The set, once the task is the one that may send its rows. */
  hold: (id: string, task: CallingTask) => StoredSet;
  summary: (set: StoredSet) => object;
}

const OfRows = OfSet.extend({ rows: z.array(z.int()).max(MAX_CHANGE_ROWS) });

/** What `page_applier` asks of the server as it works a page. */
export function pageOperations(deps: PageCallDeps): TaskOperation[] {
  const { database, records, settings, stores, sets, states, pages, hold, summary } = deps;
  const progress = (set: StoredSet, numbers: number[]): object => {
    const { lastSave, dropped } = pages.visits.of(set.taskId);
    const statuses = Object.fromEntries(sets.numbered(set, numbers).map(({ n, status }) => [n, status]));
    return { statuses, isPaused: stores.find(set.storeId)?.paused, savedTo: lastSave?.url, dropped };
  };

  return [
    taskOperation({
      call: 'changes.begin',
      input: OfSet.extend({ columns: z.record(z.string().max(40), z.string().min(1).max(200)).default({}) }),
      run({ id, columns }, task) {
        const set = hold(id, task);
        for (const [name, column] of Object.entries(columns)) {
          const field = fieldNamed(name) ?? name;
          if ((fieldNamed(column) ?? field) !== field || namesOtherAmount(field, column))
            throw new AppError('invalid', say.otherColumn({ column, field: changedFieldName(field) }));
          const unnamed = sets.rows(set, ...OPEN).filter((row) => row.field === field && row.column === null);
          database.transaction(() => unnamed.map((row) => sets.update({ set, row }, { foundAs: column })))();
        }
        sets.amend(set, { stop: null });
        // An agent's shell call is cut off at the call limit, whatever progress it makes.
        const seconds = records.get(task.taskId).kind === 'agent' ? settings.get('engine.callSeconds') / 2 : null;
        return { steps: set.steps, script: set.script, seconds };
      },
    }),
    taskOperation({
      call: 'changes.look',
      input: OfRows.extend({ withGuide: z.boolean().optional(), inDialog: z.boolean().optional() }),
      run({ id, rows, ...options }, task) {
        const set = hold(id, task);
        return pages.look(set, sets.stillOpen(set, rows), {
          ...options,
          inDialog: options.inDialog && rows.length === 1,
        });
      },
    }),
    taskOperation({
      call: 'changes.progress',
      input: OfRows,
      run({ id, rows }, task) {
        const set = hold(id, task);
        // A task's limit of minutes counts from its last save, so that it cannot leave a set half applied.
        const savedAt = pages.visits.of(task.taskId).lastSave?.at ?? 0;
        if (Date.now() - savedAt < SAVE_MS) records.update(task.taskId, { roundMs: 0 });
        return progress(set, rows);
      },
    }),
    taskOperation({
      call: 'changes.conclude',
      input: OfRows.extend({ turnedAway: z.string().max(300).nullish() }),
      run({ id, rows, turnedAway }, task) {
        const set = hold(id, task);
        database.transaction(() => {
          for (const row of turnedAway ? sets.numbered(set, rows) : [])
            if (row.foundAt) states.allowResend({ set, row }, say.turnedAway({ said: turnedAway ?? '' }));
          for (const row of sets.numbered(set, rows))
            if (!(turnedAway && row.status === 'approved')) states.conclude({ set, row });
        })();
        return progress(set, rows);
      },
    }),
    taskOperation({
      call: 'changes.teach',
      input: OfSet.extend({ steps: z.string().min(1).max(100_000) }),
      run({ id, steps }, task) {
        sets.amend(hold(id, task), { steps: records.redact(task.taskId, steps) });
        return {};
      },
    }),
    taskOperation({
      call: 'changes.end',
      input: OfSet.extend({ stop: ApplyStop.extend({ detail: SentText }).nullish() }),
      run({ id, stop }, task) {
        // From here on, a request that no row covers is put to a person again.
        pages.visits.of(task.taskId).workedAt = 0;
        const clean = (words: string): string => records.redact(task.taskId, words).slice(0, 2000);
        const detail = typeof stop?.detail === 'string' ? task.recall?.(stop.detail) : undefined;
        const told = stop && { ...stop, detail: mapParams(detail ?? stop.detail, clean) };
        sets.amend(hold(id, task), { stop: told ? packJson(told) : null });
        return summary(sets.get(id));
      },
    }),
  ];
}
