import { type Caller, mayUse } from '../../contract/auth.ts';
import type { Change } from '../../contract/events.ts';
import type { taskRoutes } from '../../contract/tasks.ts';
import type { Feed } from '../../platform/feed.ts';
import type { Tasks } from '../../tasks/tasks.ts';
import type { Handlers } from '../handlers.ts';

const HEARTBEAT_MS = 25_000;
const MAX_UNREAD_BYTES = 1024 * 1024;

export function feedHandlers({
  feed,
  tasks,
}: {
  feed: Feed;
  tasks: Tasks;
}): Handlers<Pick<typeof taskRoutes, 'changes'>> {
  const concerns = (caller: Caller, { storeId, taskId }: Change): boolean =>
    storeId === null ? !taskId || tasks.maySee(caller, taskId) : mayUse(caller, storeId);
  return {
    changes: (_, caller, { response }) => {
      response.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' }).flushHeaders();
      const heartbeat = setInterval(() => response.write(':\n\n'), HEARTBEAT_MS);
      const unsubscribe = feed.subscribe((change) => {
        if (response.destroyed || response.writableLength > MAX_UNREAD_BYTES) response.destroy();
        else if (concerns(caller, change)) response.write(`data: ${JSON.stringify(change)}\n\n`);
      });
      response.on('close', () => {
        clearInterval(heartbeat);
        unsubscribe();
      });
    },
  };
}
