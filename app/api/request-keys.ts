import { hash } from 'node:crypto';
import { DAY_MS } from '../platform/dates.ts';
import type { Database } from '../storage/database.ts';

/** Lets a caller who got no answer send a request again, without starting its work twice. */
export class RequestKeys {
  private readonly inProgress = new Map<string, Promise<string>>();

  constructor(private readonly database: Database) {}

  /** Gives the id of what `start` has started under this key within a day, now or earlier. A failure is not kept. */
  async once(keyParts: string[], start: () => Promise<string>): Promise<string> {
    const key = hash('sha256', JSON.stringify(keyParts));
    this.database.prepare('DELETE FROM request_keys WHERE at < ?').run(Date.now() - DAY_MS);
    const select = this.database.prepare<[string], string>('SELECT started FROM request_keys WHERE key = ?');
    const earlier = select.pluck().get(key) ?? this.inProgress.get(key);
    if (earlier) return earlier;
    const starting = start();
    this.inProgress.set(key, starting);
    try {
      const started = await starting;
      this.database.prepare('INSERT INTO request_keys VALUES (?, ?, ?)').run(key, started, Date.now());
      return started;
    } finally {
      this.inProgress.delete(key);
    }
  }
}
