import { hash } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { inChild } from '../../../analysis/calls.ts';
import type { Action } from '../../../contract/actions.ts';
import { AppError } from '../../../contract/errors.ts';
import type { Text } from '../../../contract/text.ts';
import { marketplaceOf } from '../../../marketplaces/marketplaces.ts';
import { saveInside } from '../../../platform/workspace.ts';
import type { TaskFacts } from '../../../task-records/row.ts';
import type { ChangeDeps } from '../../deps.ts';
import { say } from '../../messages.ts';
import { misplaced } from '../../sets/place.ts';
import { requireAfterApproval, type RowStates, whyNotReady } from '../../sets/row-states.ts';
import type { Sets, StoredRow, StoredSet } from '../../sets/sets.ts';
import { describeRequest } from '../../text.ts';
import type { Applier, ObservedRow, Sending } from '../applier.ts';
import { finderIn } from './lines.ts';
import { sheetOf } from './sheets.ts';

/** Reads rows in an export that the task's browser downloaded, and sends them in an upload that the server wrote. */
export class FileApplier implements Applier<string> {
  private readonly startedAt = Date.now();
  /** By task and SHA-256, the rows in each upload that was written. */
  private readonly written = new Map<string, Map<string, { setId: string; numbers: number[] }>>();

  constructor(
    private readonly deps: Pick<ChangeDeps, 'home' | 'artifacts'>,
    private readonly sets: Sets,
    private readonly states: RowStates,
  ) {}

  async read(set: StoredSet, rows: StoredRow[], file: string): Promise<ObservedRow[]> {
    const workspace = this.deps.home.workspace(set.taskId);
    const { sha256, lines } = await inChild('lines', {
      workspace,
      path: resolve(workspace, file),
      marketplace: set.marketplace,
      ids: rows.map(({ id }) => id),
    });
    const download = this.deps.artifacts
      .ofRound(set.taskId, sha256)
      .find(({ genuine, at }) => genuine && at >= this.startedAt);
    if (!download) throw new AppError('conflict', say.notAsDownloaded({ file: basename(file) }));
    const shown = download.shown[set.site];
    const problem = shown && misplaced(set, { ...shown, url: set.site });
    if (problem) throw new AppError('conflict', problem);
    const origin = { at: download.firstAt, source: say.theExport({ file: basename(file), sha256 }) };
    requireAfterApproval(set, origin);
    const find = finderIn(lines, marketplaceOf(set.marketplace));
    return rows.flatMap((row) => {
      const found = find(row);
      return found ? { row, ...origin, ...found } : [];
    });
  }

  /** Writes the upload for the rows that may be sent now. */
  async write(set: StoredSet, partner?: string): Promise<{ file: string; rowCount: number }> {
    const ready = this.sets.rows(set, 'approved').flatMap((row) => {
      const observation = this.states.readiness({ set, row });
      return observation ? { row, cells: observation.cells } : [];
    });
    if (!ready.length) throw new AppError('conflict', say.noRowReady());
    const { name, content, rows } = await sheetOf(set.marketplace, ready, partner);
    const file = await saveInside(this.deps.home.workspace(set.taskId), 'reports', name, Readable.from([content]));
    const upload = { setId: set.id, numbers: rows.map(({ n }) => n) };
    this.written.set(set.taskId, (this.written.get(set.taskId) ?? new Map()).set(hash('sha256', content), upload));
    return { file, rowCount: rows.length };
  }

  /** An upload is one write in two steps, and either may send the file: attaching it, and submitting it. */
  send(task: TaskFacts, sets: StoredSet[], action: Action, followsAllowed: boolean): Sending | undefined {
    const { request, files } = action;
    if (!files.length || (request && !followsAllowed)) return undefined;
    const upload = this.written.get(task.id)?.get(files.map(({ sha256 }) => sha256).join());
    const set = sets.find(({ id }) => id === upload?.setId);
    if (!upload || !set)
      return request ? undefined : { is: 'uncovered', note: say.notTheFile(), rows: [], record() {} };
    const all = this.sets.numbered(set, upload.numbers).map((row) => ({ set, row }));
    const revoked = all.find((item) => this.states.isRevoked(item));
    if (revoked) return { is: 'refused', why: whyNotReady(revoked) };
    if (request) {
      const rows = all.filter(({ row }) => row.status === 'approved');
      const record = (): void => {
        for (const item of rows) this.states.send(item, describeRequest(action));
      };
      return rows.length ? { is: 'covered', approvedBy: set.decidedBy, rows, record } : undefined;
    }
    const unready = all.find((item) => !this.states.readiness(item));
    if (unready) return { is: 'refused', why: whyNotReady(unready) };
    const record = (): void => {
      // A row with no page is not read back and sent again: a site may take an upload much later.
      for (const item of all) this.sets.update(item, { foundAt: null });
      this.states.arm(all);
    };
    return { is: 'covered', approvedBy: set.decidedBy, rows: all, record };
  }

  /** For when a gate has died. A page shows at once whether an armed row has left, but an upload may take effect much later. */
  giveUpOnAttached(why: Text, taskId?: string): void {
    for (const item of this.sets.armed(taskId)) if (!item.row.foundAt) this.states.giveUpOn(item, why);
  }

  taskEnded(taskId: string): void {
    this.written.delete(taskId);
  }
}
