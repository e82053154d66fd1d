import { randomUUID } from 'node:crypto';
import { type Caller, mayUse, OWNER } from '../contract/auth.ts';
import { PLAIN_CHROME } from '../contract/backends.ts';
import { AppError } from '../contract/errors.ts';
import { looseName, visibleName } from '../contract/names.ts';
import { type Store, STORE_DEFAULTS, StoreFields } from '../contract/stores.ts';
import { alternatives } from '../contract/text.ts';
import { marketplaceOf } from '../marketplaces/marketplaces.ts';
import type { Feed } from '../platform/feed.ts';
import { parsePattern } from '../policy/patterns.ts';
import type { Database } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import { AS_FLAG, AS_JSON, SqlTable } from '../storage/sql-table.ts';
import { say } from './messages.ts';

const MAX_LENGTH = 40;

/** The name in lower-case ASCII words. Chinese becomes pinyin; a script with no Latin reading leaves `store`. */
export async function slugStem(name: string): Promise<string> {
  let latin = name.normalize('NFKC');
  if (/\p{Script=Han}/u.test(latin)) {
    const { pinyin } = await import('pinyin-pro');
    latin = latin.replace(
      /\p{Script=Han}+/gu,
      (run) => ` ${pinyin(run, { toneType: 'none', separator: '', v: true })} `,
    );
  }
  const words = latin
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll('ß', 'ss')
    .replace(/[\p{M}'’]/gu, '')
    .match(/[a-z0-9]+/g);
  return words?.join('-') ?? 'store';
}

function isReserved(slug: string): boolean {
  return slug === 'default' || slug === 'aux' || slug.endsWith('-aux');
}

export function freeSlug(stem: string, isTaken: (slug: string) => boolean): string {
  for (let copy = 1; ; copy++) {
    const suffix = copy === 1 ? '' : `-${copy}`;
    const slug = stem.slice(0, MAX_LENGTH - suffix.length).replace(/-$/, '') + suffix;
    if (!isReserved(slug) && !isTaken(slug)) return slug;
  }
}

interface Row extends Pick<Store, 'id' | 'slug' | 'name' | 'paused' | 'pausedByAll' | 'createdAt'> {
  fields: Partial<StoreFields>;
  backend: Store['backend'] | null;
}

/** The stores' records. What else a change sets off is in `lifecycle.ts`. */
export class Stores {
  private readonly table: SqlTable<Row>;

  constructor(
    private readonly database: Database,
    private readonly home: Home,
    private readonly feed: Feed,
  ) {
    this.table = new SqlTable(database, 'stores', {
      columns: `id, name, slug, fields, paused, paused_by_all AS pausedByAll, created_at AS createdAt,
        (SELECT shown FROM store_backends WHERE store_id = id) AS backend`,
      codecs: { fields: AS_JSON, backend: AS_JSON, paused: AS_FLAG, pausedByAll: AS_FLAG },
    });
  }

  list(caller: Caller = OWNER): Store[] {
    return this.select('ORDER BY rowid').filter((store) => mayUse(caller, store.id));
  }

  pausedIds(): string[] {
    return this.database.prepare<[], string>('SELECT id FROM stores WHERE paused').pluck().all();
  }

  /** By id, for the server's own use. */
  find(id: string): Store | undefined {
    return this.select('WHERE id = ?', id)[0];
  }

  /** Each store once, however often it is named. */
  resolveAll(caller: Caller, references: string[]): Store[] {
    const named = references.map((reference) => this.resolve(caller, reference));
    return [...new Map(named.map((store) => [store.id, store])).values()];
  }

  /** By id, slug or name. A store that the caller may not use is reported as missing. */
  resolve(caller: Caller, reference: string): Store {
    const byId = this.find(reference);
    if (byId && mayUse(caller, byId.id)) return byId;
    const stores = this.list(caller);
    const alike = (read: (name: string) => string): Store[] =>
      stores.filter((store) => [store.slug, read(store.name)].includes(read(reference)));
    const exact = alike(visibleName);
    const matches = exact.length ? exact : alike(looseName);
    if (matches.length > 1) {
      const choices = matches.map((store) => say.storeChoice({ name: store.name, slug: store.slug, id: store.id }));
      throw new AppError('conflict', say.ambiguous({ reference, choices: alternatives(choices) }));
    }
    if (matches[0]) return matches[0];
    throw new AppError('not_found', say.noStore({ reference }));
  }

  async add({ name, ...fields }: Partial<StoreFields> & { name: string }): Promise<Store> {
    const stem = await slugStem(name);
    const id = randomUUID();
    const json = this.checked(id, { ...STORE_DEFAULTS, ...fields, name });
    const taken = this.database.prepare(
      'SELECT 1 FROM slugs WHERE slug = @slug UNION SELECT 1 FROM stores WHERE name_key = @slug',
    );
    const slug = freeSlug(stem, (candidate) => taken.get({ slug: candidate }) !== undefined);
    this.database.transaction(() => {
      this.database.prepare('INSERT INTO slugs VALUES (?)').run(slug);
      this.database
        .prepare('INSERT INTO stores (id, slug, name, name_key, fields, created_at) VALUES (?, ?, ?, ?, ?, ?)')
        .run(id, slug, name, visibleName(name), json, new Date().toISOString());
    })();
    return this.changed(id);
  }

  /** Throws what `add` would or, given its id, `edit`. */
  validate(fields: Partial<StoreFields> & { name: string }, id = ''): void {
    this.checked(id, { ...STORE_DEFAULTS, ...fields });
  }

  edit(id: string, changes: Partial<StoreFields>): Store {
    const fields = { ...this.resolve(OWNER, id), ...changes };
    this.database
      .prepare('UPDATE stores SET name = ?, name_key = ?, fields = ? WHERE id = ?')
      .run(fields.name, visibleName(fields.name), this.checked(id, fields), id);
    return this.changed(id);
  }

  setPaused(id: string, paused: boolean): Store {
    this.database.prepare('UPDATE stores SET paused = ?, paused_by_all = 0 WHERE id = ?').run(Number(paused), id);
    return this.changed(id);
  }

  /** For pausing or resuming many stores together. A store that was paused on its own stays as it is. */
  setPausedByAll(id: string, paused: boolean): Store {
    this.database
      .prepare('UPDATE stores SET paused = :to, paused_by_all = :to WHERE id = :id AND paused = paused_by_all')
      .run({ id, to: Number(paused) });
    return this.changed(id);
  }

  remove(id: string): void {
    this.database.prepare('DELETE FROM stores WHERE id = ?').run(id);
    this.feed.publish({ topic: 'stores', storeId: null });
  }

  /** Gives what the `fields` column holds. */
  private checked(id: string, fields: StoreFields): string {
    const key = visibleName(fields.name);
    if (!key) throw new AppError('invalid', say.emptyName());
    const [other] = this.select('WHERE id != ? AND name_key = ?', id, key);
    if (other) {
      throw new AppError('conflict', say.nameTaken({ name: other.name, slug: other.slug }));
    }
    for (const pattern of [...fields.allowDomains, ...fields.blockDomains]) parsePattern(pattern);
    const accounts = [...new Set(fields.accounts.map((name) => marketplaceOf(name).code))];
    return JSON.stringify(
      StoreFields.omit({ name: true }).parse({ ...fields, accounts, tags: [...new Set(fields.tags)] }),
    );
  }

  private changed(id: string): Store {
    this.feed.publish({ topic: 'stores', storeId: id });
    return this.resolve(OWNER, id);
  }

  private select(clause: string, ...values: string[]): Store[] {
    return this.table.select(clause, ...values).map(({ fields, backend, ...row }) => ({
      ...row,
      wrapper: this.home.wrapper(row.slug),
      backend: backend ?? PLAIN_CHROME,
      ...STORE_DEFAULTS,
      ...fields,
    }));
  }
}
