import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { inChild } from '../../analysis/calls.ts';
import { OWNER } from '../../contract/auth.ts';
import type { tableOperations } from '../../contract/tables.ts';
import { MAX_ATTACHMENT_BYTES, type taskOperations, type taskRoutes } from '../../contract/tasks.ts';
import { log } from '../../platform/log.ts';
import { openInside } from '../../platform/workspace.ts';
import { filesOf, tooLarge, zipOutputs } from '../../task-records/files.ts';
import { eraseTask } from '../../tasks/erasure.ts';
import type { Handlers, Served } from '../handlers.ts';

export function taskHandlers(served: Served): Handlers<typeof taskOperations> {
  const { tasks, clients, replies, views, schedules, home, admission } = served;
  return {
    launchTask: (input, caller) => tasks.launch(caller, input),
    async connect({ store }, caller, { request }) {
      const { id, cdpUrl } = await clients.connect(caller, store);
      // The address is a way into the store, so it lasts no longer than the rights that it was got with.
      const release = admission.hold(request, caller, () => {
        tasks.stop(OWNER, id).catch((error: unknown) => log.error({ err: error }, 'A client’s task did not stop'));
      });
      void tasks.ended(id).then(release);
      return { ...tasks.get(caller, id), cdpUrl };
    },
    listTasks: (filter, caller) => views.list(caller, filter),
    getTask: ({ id }, caller) => tasks.get(caller, id),
    listEvents: (page, caller) => views.events(caller, page),
    stopTask: ({ id }, caller) => tasks.stop(caller, id),
    replyToTask: ({ id, text, uploads }, caller) =>
      tasks.uploads
        .take(caller, uploads, (files) => replies.send(caller, id, text, files))
        .then(() => tasks.get(caller, id)),
    continueTask: ({ id }, caller) => replies.continue(caller, id).then(() => tasks.get(caller, id)),
    retryTask: ({ id }, caller) => schedules.batches.retryTask(caller, id),
    eraseTask: ({ id }, caller) => eraseTask(served, caller, id).then(() => tasks.get(caller, id)),
    listFiles: ({ id }, caller) => filesOf(home.workspace(tasks.get(caller, id).id)),
    getOverview: ({ days }, caller) => views.overview(caller, days),
  };
}

export function fileHandlers({
  tasks,
  home,
}: Served): Handlers<Omit<typeof taskRoutes, 'changes'> & typeof tableOperations> {
  return {
    async upload({ name }, caller, { request, response }) {
      if (Number(request.get('content-length')) > MAX_ATTACHMENT_BYTES) throw tooLarge(name);
      response.json({ id: await tasks.uploads.hold(caller, name, request) });
    },
    async downloadFile({ id, path }, caller, { response }) {
      const file = await openInside(home.workspace(tasks.get(caller, id).id), path);
      // Whatever its name says, a browser must not render it on our origin.
      await pipeline(file.createReadStream(), response.attachment(basename(path)).type('application/octet-stream'));
    },
    async downloadAll({ id }, caller, { response }) {
      const task = tasks.get(caller, id);
      const archive = await zipOutputs(home.workspace(task.id));
      await pipeline(archive, response.attachment(`${task.store ?? 'task'}-${task.id.slice(0, 8)}.zip`));
    },
    async screenshot({ id, name }, caller, { response }) {
      const file = await openInside(home.task(tasks.get(caller, id).id, 'screenshots'), name);
      await pipeline(file.createReadStream(), response.type('image/jpeg'));
    },
    previewTable: ({ id, path, ...options }, caller) =>
      inChild('preview', { workspace: home.workspace(tasks.get(caller, id).id), path, options }),
  };
}
