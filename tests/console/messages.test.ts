import { expect, it } from 'vitest';
import { alerts } from '../../app/web/i18n/alerts.ts';
import { apis } from '../../app/web/i18n/apis.ts';
import { business } from '../../app/web/i18n/business.ts';
import { changes } from '../../app/web/i18n/changes.ts';
import { common } from '../../app/web/i18n/common.ts';
import { connections } from '../../app/web/i18n/connections.ts';
import { history } from '../../app/web/i18n/history.ts';
import { library } from '../../app/web/i18n/library.ts';
import { routines } from '../../app/web/i18n/routines.ts';
import { rules } from '../../app/web/i18n/rules.ts';
import { schedules } from '../../app/web/i18n/schedules.ts';
import { settings } from '../../app/web/i18n/settings.ts';
import { stores } from '../../app/web/i18n/stores.ts';
import { tasks } from '../../app/web/i18n/tasks.ts';
import { workers } from '../../app/web/i18n/workers.ts';

const messages = [
  alerts,
  apis,
  business,
  changes,
  common,
  connections,
  history,
  library,
  routines,
  rules,
  schedules,
  settings,
  stores,
  tasks,
  workers,
].flatMap((part) => Object.entries<readonly string[]>(part));

it('declares each message once, in Chinese too, with the same placeholders', () => {
  const placeholders = (text = ''): string[] => (text.match(/{{\w+}}/g) ?? []).toSorted();
  expect(new Set(messages.map(([key]) => key)).size).toBe(messages.length);
  for (const [key, [english, chinese]] of messages) {
    expect(chinese, key).toMatch(/\p{Script=Han}|^\{/u);
    expect(placeholders(chinese), key).toEqual(placeholders(english));
  }
});
