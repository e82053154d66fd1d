import { abandonSteps, recordEnding } from '../endings.ts';
import type { Parts } from '../parts.ts';
import type { TaskRow } from '../records/row.ts';
import { rest, wakeAfterRepair } from '../waiting.ts';

function resumeAgent(parts: Parts, { id }: TaskRow): void {
  const cutOff = abandonSteps(parts, id).map(
    (input) => `This step was cut off, and its outcome is unknown. Look before you repeat it:\n${input.slice(0, 2000)}`,
  );
  parts.records.addEvent(id, { type: 'notice', level: 'warning', text: 'The server restarted. The task goes on.' });
  parts.mail.post(id, 'system', ['The server restarted while you worked. Carry on.', ...cutOff].join('\n\n'));
  rest(parts, id);
}

/** At boot, for what was running when the server stopped or died. Queued and waiting tasks stay as they are. */
export function recover(parts: Parts): void {
  const { records, stores, skills } = parts;
  records.atomically(() => {
    for (const { id } of records.unended()) {
      const row = records.get(id);
      if (row.storeId && !stores.find(row.storeId))
        recordEnding(parts, id, { status: 'stopped', reason: 'store_removed' });
      else if (row.kind === 'client') {
        recordEnding(parts, id, { status: 'stopped', reason: 'interrupted', detail: 'The server restarted.' });
      } else if (row.status !== 'running') continue;
      else if (row.kind === 'agent') resumeAgent(parts, row);
      else {
        const detail =
          'The server stopped while the script ran, so its outcome is unknown. Check the site, then retry.';
        recordEnding(parts, id, { status: 'failed', reason: 'interrupted', detail });
      }
    }
  });
  wakeAfterRepair(parts);
  skills.releaseAllBut(records.unended().map(({ id }) => id));
}
