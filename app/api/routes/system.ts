import type { Settings, settingOperations } from '../../contract/settings.ts';
import type { ServerStatus, systemOperations } from '../../contract/system.ts';
import { withoutCredentials } from '../../skills/git.ts';
import type { SettingsFile } from '../../storage/settings.ts';
import type { Tasks } from '../../tasks/tasks.ts';
import type { Handlers } from '../handlers.ts';

interface Parts {
  settings: SettingsFile;
  tasks: Tasks;
  status: () => ServerStatus;
}

export function systemHandlers({
  settings,
  tasks,
  status,
}: Parts): Handlers<typeof systemOperations & typeof settingOperations> {
  const shown = (): Settings => ({
    ...settings.all(),
    'skills.source': withoutCredentials(settings.get('skills.source')),
  });
  return {
    health: () => ({ ok: true }),
    getStatus: status,
    drain: ({ seconds }, _, { response }) => {
      const cancelled = new AbortController();
      response.on('close', () => response.writableEnded || cancelled.abort());
      return tasks.drain(seconds, cancelled.signal);
    },
    getSettings: shown,
    setSetting: ({ key, value }) => {
      settings.set(key, value);
      tasks.schedule();
      return shown();
    },
  };
}
