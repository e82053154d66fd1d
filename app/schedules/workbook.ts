import { type FileHandle, mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { combineInChild } from '../analysis/calls.ts';
import type { Omission, StoreFiles } from '../analysis/combine.ts';
import { statusName } from '../contract/messages.ts';
import type { HeldBatchDetail, HeldStoreRun } from '../contract/schedules.ts';
import { type Reader, shown } from '../contract/text.ts';
import { dayIn } from '../platform/dates.ts';
import type { Home } from '../storage/home.ts';
import { say } from './messages.ts';

const OUTCOME_HEADING = [say.result(), say.detail(), say.modelCalls(), say.cost()];

/** A seller's download is named by the batch's day, and a program's by its id. */
export function workbookName({ name, id, createdAt }: HeldBatchDetail, isIncomplete: boolean, reader: Reader): string {
  const mark = reader === 'program' ? id.slice(0, 8) : dayIn(undefined, Date.parse(createdAt));
  return `${isIncomplete ? `${say.incomplete().for(reader)} ` : ''}${shown(name, reader)} ${mark}.xlsx`;
}

/** Only a store that is done gives its tables: another's rows would pass for whole ones. */
function filesOf(home: Home, run: HeldStoreRun, reader: Reader): StoreFiles {
  const { storeName: name, status, task, erased, detail } = run;
  const outcome = [run.result, detail, run.modelCalls, run.costUsd, ...(reader === 'program' ? [task] : [])];
  const store = { name, status: statusName[status](), outcome, workspace: '', paths: [] };
  if (status !== 'done') return store;
  if (erased) return { ...store, whyNoFiles: say.filesErased() };
  if (!task) return { ...store, whyNoFiles: detail ?? undefined };
  const workspace = home.workspace(task);
  return { ...store, workspace, paths: run.files.map((file) => relative(workspace, file)) };
}

/** The workbook is a file that has no name any more, and goes when it is closed. */
export async function workbookOf(
  home: Home,
  { runs }: HeldBatchDetail,
  routineStops: Map<string | null, StoreFiles['routineStop']>,
  reader: Reader,
): Promise<{ file: FileHandle; omissions: Omission[] }> {
  const stores = runs.map((run) => ({ ...filesOf(home, run, reader), routineStop: routineStops.get(run.task) }));
  const folder = await mkdtemp(join(tmpdir(), 'shopmux-batch-'));
  try {
    const path = join(folder, 'combined.xlsx');
    const outcomeHeading = [...OUTCOME_HEADING, ...(reader === 'program' ? ['Task'] : [])];
    const omissions = await combineInChild({ reader, outcomeHeading, stores, path });
    return { file: await open(path), omissions };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
