import { expect, it } from 'vitest';
import { common } from '../../app/web/i18n/common.ts';
import { library } from '../../app/web/i18n/library.ts';
import { settings } from '../../app/web/i18n/settings.ts';
import { stores } from '../../app/web/i18n/stores.ts';
import { tasks } from '../../app/web/i18n/tasks.ts';

const messages = [common, library, settings, stores, tasks].flatMap((part) => Object.entries<readonly string[]>(part));

it('declares each message once, in Chinese too, with the same placeholders', () => {
  const placeholders = (text = ''): string[] => (text.match(/{{\w+}}/g) ?? []).toSorted();
  expect(new Set(messages.map(([key]) => key)).size).toBe(messages.length);
  for (const [key, [english, chinese]] of messages) {
    expect(chinese, key).toMatch(/\p{Script=Han}|^\{/u);
    expect(placeholders(chinese), key).toEqual(placeholders(english));
  }
});
