import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { SettingKey, Settings } from '../../contract/settings.ts';
import { Home } from '../../storage/home.ts';
import { SettingsFile } from '../../storage/settings.ts';
import { runningServer } from '../../upkeep/server-record.ts';
import { api } from '../connection.ts';
import { columns, note, print } from '../io.ts';

const DEFAULTS = Settings.parse({});
const PATHS: SettingKey[] = ['browser.path', 'engine.python', 'server.tlsCert', 'server.tlsKey', 'skills.source'];
const READ_AT_START: SettingKey[] = ['engine.python', 'server.tlsCert', 'server.tlsKey'];

function keyOf(text: string): SettingKey {
  const key = SettingKey.safeParse(text).data;
  if (key) return key;
  throw new Error(`There is no setting "${text}". \`shopmux config list\` shows them.`);
}

function valueOf(key: SettingKey, text: string): unknown {
  // The server runs in another folder than this command.
  if (PATHS.includes(key) && text && existsSync(text)) return resolve(text);
  if (typeof DEFAULTS[key] === 'string') return text;
  if (Array.isArray(DEFAULTS[key]) && !text.startsWith('[')) return text.split(/[\s,]+/).filter(Boolean);
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

async function shown(home: Home): Promise<Settings> {
  const { withoutCredentials } = await import('../../skills/git.ts');
  const settings = new SettingsFile(home).all();
  return { ...settings, 'skills.source': withoutCredentials(settings['skills.source']) };
}

async function change(home: Home, key: SettingKey, value: unknown): Promise<void> {
  const record = await runningServer(home);
  if (record) await api.setSetting({ key, value });
  else new SettingsFile(home.create()).set(key, value);
  const now = (await shown(home))[key];
  print(now, `${key} is now ${JSON.stringify(now)}.`);
  if (record && READ_AT_START.includes(key)) note('It takes effect after `shopmux stop` and `shopmux start`.');
}

export function register(program: Command): void {
  const home = new Home();
  const config = program.command('config').description('read and change settings, also with the server down');

  config
    .command('list')
    .description('show every setting')
    .action(async () => {
      const settings = await shown(home);
      const rows = SettingKey.options.map((key) => [
        key,
        JSON.stringify(settings[key]),
        Settings.shape[key].description ?? '',
      ]);
      print(settings, columns(['KEY', 'VALUE', 'MEANING'], rows, ''));
    });

  config
    .command('get <key>')
    .description('show one setting')
    .action(async (key: string) => {
      const value = (await shown(home))[keyOf(key)];
      print(value, String(value));
    });

  config
    .command('set <key> <value>')
    .description('change a setting; write a list with commas, and no limit as null')
    .action((key: string, text: string) => change(home, keyOf(key), valueOf(keyOf(key), text)));

  config
    .command('unset <key>')
    .description('put a setting back to its default')
    .action((key: string) => change(home, keyOf(key), DEFAULTS[keyOf(key)]));
}
