import type { inboxOperations } from '../../contract/inbox.ts';
import type { Tasks } from '../../tasks/tasks.ts';
import type { Handlers } from '../handlers.ts';

export function inboxHandlers({ tasks: { decisions } }: { tasks: Tasks }): Handlers<typeof inboxOperations> {
  return {
    listInbox: ({ task }, caller) => decisions.list(caller, task),
    approve: ({ id }, caller) => decisions.decide(caller, id, 'approved'),
    deny: ({ id }, caller) => decisions.decide(caller, id, 'denied'),
    answer: ({ id, text }, caller) => decisions.decide(caller, id, 'answered', text),
  };
}
