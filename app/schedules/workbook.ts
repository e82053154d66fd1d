import { relative } from 'node:path';
import { combineInChild } from '../analysis/calls.ts';
import type { BatchDetail } from '../contract/schedules.ts';
import type { Home } from '../storage/home.ts';

const HEADING = ['Store', 'Status', 'Result', 'Detail', 'Model calls', 'Cost (USD)', 'Task'];

/** Only a store that is done gives its tables: another's rows would pass for whole ones. */
export function workbookOf(home: Home, { runs }: BatchDetail): Promise<Buffer> {
  const rows = runs.map((run) => [
    run.storeName,
    run.status,
    run.result,
    run.detail,
    run.modelCalls,
    run.costUsd,
    run.task,
  ]);
  const sources = runs.flatMap(({ status, storeName, task, files }) => {
    if (status !== 'done' || !task) return [];
    const workspace = home.workspace(task);
    return files.map((file) => ({ store: storeName, workspace, path: relative(workspace, file) }));
  });
  return combineInChild({ summary: [HEADING, ...rows], sources });
}
