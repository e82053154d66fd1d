import { previewInWorkspace } from '../../analysis/calls.ts';
import type { tableOperations } from '../../contract/tables.ts';
import type { Home } from '../../storage/home.ts';
import type { Tasks } from '../../tasks/tasks.ts';
import type { Handlers } from '../handlers.ts';

export function tableHandlers({ tasks, home }: { tasks: Tasks; home: Home }): Handlers<typeof tableOperations> {
  return {
    previewTable: ({ id, path, ...options }, caller) =>
      previewInWorkspace(home.workspace(tasks.get(caller, id).id), path, options),
  };
}
