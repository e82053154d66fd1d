import type { Caller } from '../contract/auth.ts';
import { AppError, textOf } from '../contract/errors.ts';
import { changesBy, type EditedStore, settingChanges, type StoreEdit } from '../contract/store-edits.ts';
import { type Store, StoreFields } from '../contract/stores.ts';
import { defineMessages } from '../contract/text.ts';
import { marketplaceOf } from '../marketplaces/marketplaces.ts';
import type { Database } from '../storage/database.ts';
import type { Stores } from './stores.ts';

const say = defineMessages('stores.many', {
  refused: ['No store was changed, because of {store}: {why}', '未修改任何店铺，原因在于 {store}：{why}'],
  tooLong: ['One of its lists would be too long.', '它的某个列表会超出长度上限。'],
  opensAll: [
    'That removes its last allowed site, and so its limit on sites. Do that in the store’s own settings.',
    '这会移除它最后一个允许的网站，从而取消对网站的限制。请在该店铺自己的设置中操作。',
    'That removes its last allowed site, and so its limit on sites. If you mean that, clear the list.',
  ],
});

interface Deps {
  database: Database;
  stores: Stores;
  providers: { find(reference: string): { id: string } };
}

/** With the names that people type as the ids and codes that are stored. */
function resolved({ providers }: Deps, { clear, add, remove, set }: StoreEdit): StoreEdit {
  const withCodes = (lists: StoreEdit['add']): StoreEdit['add'] => ({
    ...lists,
    accounts: lists?.accounts?.map((name) => marketplaceOf(name).code),
  });
  const provider = set?.provider && providers.find(set.provider).id;
  return { clear, add: withCodes(add), remove: withCodes(remove), set: { ...set, provider } };
}

function checkedChanges({ stores }: Deps, store: Store, edit: StoreEdit): Partial<StoreFields> {
  const changes = changesBy(edit, store);
  try {
    if (changes.allowDomains?.length === 0 && !edit.clear?.includes('allowDomains')) {
      throw new AppError('invalid', say.opensAll());
    }
    if (!StoreFields.partial().safeParse(changes).success) throw new AppError('too_large', say.tooLong());
    stores.validate({ ...store, ...changes }, store.id);
    return changes;
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
    throw new AppError(error.code, say.refused({ store: store.name, why: textOf(error) }));
  }
}

/** Each store is read and written in one transaction, so nobody's edit of another setting is lost. */
export function editStores(
  deps: Deps,
  caller: Caller,
  { stores: references, preview, ...given }: StoreEdit & { stores: string[]; preview: boolean },
): EditedStore[] {
  const { database, stores } = deps;
  const edit = resolved(deps, given);
  return database.transaction(() => {
    return stores.resolveAll(caller, references).map((store) => {
      const { id, slug, name } = store;
      const changes = checkedChanges(deps, store, edit);
      if (!preview && Object.keys(changes).length) stores.edit(id, changes);
      return { id, slug, name, changes: settingChanges(store, { ...store, ...changes }) };
    });
  })();
}
