import { randomUUID } from 'node:crypto';
import type { User } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';
import type { Database } from '../storage/database.ts';
import { AS_JSON, SqlTable } from '../storage/sql-table.ts';
import { say } from './messages.ts';

type Rights = Pick<User, 'role' | 'stores'>;

/** The team. There is always an admin. */
export class Users {
  private readonly table: SqlTable<User, { password_hash: string | null }>;

  constructor(private readonly database: Database) {
    this.table = new SqlTable(database, 'users', {
      columns: 'id, name, role, (SELECT json_group_array(store_id) FROM user_stores WHERE user_id = id) AS stores',
      codecs: { stores: AS_JSON },
    });
    if (!this.list().length) this.add('admin', { role: 'admin', stores: [] });
  }

  list(): User[] {
    return this.table.select('ORDER BY rowid');
  }

  /** The command line acts as this person. */
  firstAdmin(): User | undefined {
    return this.table.select("WHERE role = 'admin' ORDER BY rowid")[0];
  }

  /** By id or name. */
  find(reference: string): User | undefined {
    return (
      this.table.select('WHERE id = ?', reference)[0] ??
      this.table.select('WHERE name_key = ?', looseName(reference))[0]
    );
  }

  get(reference: string): User {
    const user = this.find(reference);
    if (user) return user;
    throw new AppError('not_found', say.noUser({ reference }));
  }

  add(name: string, rights: Rights): User {
    if (!looseName(name)) throw new AppError('invalid', say.emptyName());
    if (this.find(name)) throw new AppError('conflict', say.nameTaken({ name }));
    const id = randomUUID();
    return this.database.transaction(() => {
      this.database.prepare('INSERT INTO users VALUES (?, ?, ?, ?, NULL)').run(id, name, looseName(name), rights.role);
      return this.edit(id, rights);
    })();
  }

  edit(reference: string, { role, stores }: Partial<Rights>): User {
    const { id } = this.get(reference);
    this.keepingAnAdmin(() => {
      if (role) this.table.update(id, { role });
      if (!stores) return;
      this.database.prepare('DELETE FROM user_stores WHERE user_id = ?').run(id);
      for (const store of new Set(stores))
        this.database.prepare('INSERT INTO user_stores VALUES (?, ?)').run(id, store);
    });
    return this.get(id);
  }

  remove(reference: string): void {
    const { id } = this.get(reference);
    this.keepingAnAdmin(() => this.table.remove(id));
  }

  passwordHash(id: string): string | null {
    return this.table.hidden(id, 'password_hash') ?? null;
  }

  setPasswordHash(id: string, hash: string | null): void {
    this.table.update(id, { password_hash: hash });
  }

  private keepingAnAdmin(change: () => void): void {
    this.database.transaction(() => {
      change();
      if (!this.firstAdmin()) throw new AppError('conflict', say.lastAdmin());
    })();
  }
}
