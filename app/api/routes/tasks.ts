import type { taskOperations } from '../../contract/tasks.ts';
import type { Home } from '../../storage/home.ts';
import { filesOf } from '../../tasks/files.ts';
import type { Tasks } from '../../tasks/tasks.ts';
import type { Handlers } from '../handlers.ts';

export function taskHandlers({ tasks, home }: { tasks: Tasks; home: Home }): Handlers<typeof taskOperations> {
  return {
    launchTask: (input, caller) => tasks.launch(caller, input),
    connect: ({ store }, caller) => tasks.connect(caller, store),
    listTasks: (filter, caller) => tasks.views.list(caller, filter),
    getTask: ({ id }, caller) => tasks.get(caller, id),
    listEvents: (page, caller) => tasks.views.events(caller, page),
    stopTask: ({ id }, caller) => tasks.stop(caller, id),
    replyToTask: ({ id, text, uploads }, caller) => tasks.reply(caller, id, text, uploads),
    continueTask: ({ id }, caller) => tasks.continue(caller, id),
    retryTask: ({ id }, caller) => tasks.retry(caller, id),
    listFiles: ({ id }, caller) => filesOf(home.workspace(tasks.get(caller, id).id)),
    getOverview: ({ days }, caller) => tasks.views.overview(caller, days),
  };
}
