import { existsSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { AppError, messageOf } from '../contract/errors.ts';
import { type SettingKey, Settings } from '../contract/settings.ts';
import { writeAtomically } from '../platform/files.ts';
import type { Home } from './home.ts';

/** Kept in a file and not in the database, so that a setting which stops the server from starting can be mended. */
export class SettingsFile {
  private readonly path: string;

  constructor(home: Home) {
    this.path = home.path('config.json');
  }

  all(): Settings {
    const parsed = Settings.safeParse(this.stored());
    if (parsed.success) return parsed.data;
    throw new AppError('invalid', `${this.path} holds a bad value: ${z.prettifyError(parsed.error)}`);
  }

  get<K extends SettingKey>(key: K): Settings[K] {
    return this.all()[key];
  }

  set(key: SettingKey, value: unknown): void {
    const parsed = Settings.shape[key].safeParse(value);
    if (!parsed.success) throw new AppError('invalid', `${key}: ${parsed.error.issues[0]?.message}`);
    writeAtomically(this.path, `${JSON.stringify({ ...this.stored(), [key]: parsed.data }, null, 2)}\n`);
  }

  private stored(): object {
    if (!existsSync(this.path)) return {};
    try {
      return JSON.parse(new TextDecoder().decode(readFileSync(this.path)));
    } catch (error) {
      throw new AppError('invalid', `${this.path} is not JSON (${messageOf(error)}). Mend it or delete it.`);
    }
  }
}
