import { looseName } from '../contract/names.ts';
import { changesBy, type SettingChange, type StoreEdit } from '../contract/store-edits.ts';
import { STORE_DEFAULTS, type Store } from '../contract/stores.ts';
import { Thresholds } from '../contract/tables.ts';
import { backendOf } from './commands/backends.ts';
import { api, requireServer } from './connection.ts';
import { print, say } from './io.ts';
import { limitsOf } from './options.ts';
import { CLEARABLE, type Flags } from './store-flags.ts';

export type EditFlags = Flags & {
  worker?: string | false;
  name?: string;
  tagged?: string;
  all?: boolean;
  preview?: boolean;
};

/** Lists grow, so that blocking one more site never unblocks another. */
function editOf(flags: Flags): StoreEdit {
  const { context, provider, model, autonomy, blockIpAddresses, priceFloor, addedBudgetPerDay, rowsPerDay } = flags;
  const names = Object.keys(Thresholds.shape);
  if (Object.keys(flags.threshold ?? {}).some((name) => !names.includes(name)))
    throw new Error(`The thresholds are ${names.join(', ')}.`);
  return {
    clear: flags.clear?.map((what) => CLEARABLE[what]),
    remove: { tags: flags.removeTag, allowDomains: flags.removeAllowDomain, blockDomains: flags.removeBlockDomain },
    add: {
      tags: flags.tag,
      accounts: flags.marketplace,
      allowDomains: flags.allowDomain,
      blockDomains: flags.blockDomain,
    },
    set: {
      context,
      provider,
      model,
      autonomy,
      blockIpAddresses,
      limits: limitsOf(flags),
      thresholds: flags.threshold,
      changeLimits: { maxStep: flags.maxChange, rowsPerDay, priceFloor, addedBudgetPerDay },
    },
  };
}

export async function addStore(name: string, flags: Flags): Promise<Store> {
  const fields = changesBy(editOf(flags), STORE_DEFAULTS);
  await requireServer();
  return api.addStore({ name, backend: await backendOf(flags), ...fields });
}

export async function editOne(store: string, flags: EditFlags): Promise<Store> {
  const edit = editOf(flags);
  const now = await api.getStore({ store });
  const changes = { name: flags.name, backend: await backendOf(flags), ...changesBy(edit, now) };
  if (flags.worker !== undefined) await api.moveStore({ store: now.id, worker: flags.worker || null });
  return api.editStore({ store: now.id, ...changes });
}

export async function editMany(named: string[], flags: EditFlags): Promise<void> {
  const { tagged, preview } = flags;
  if (flags.name || (await backendOf(flags))) {
    throw new Error('A name and a browser are one store’s own. Name one store, with no --preview.');
  }
  const isChosen = ({ tags }: Store): boolean => !tagged || tags.map(looseName).includes(looseName(tagged));
  const stores = named.length ? named : (await api.listStores({})).filter(isChosen).map(({ id }) => id);
  if (!stores.length) throw new Error('No store fits. `shopmux store list` shows them, with their tags.');
  const edited = await api.editStores({ ...editOf(flags), stores, preview });
  const shown = (value: SettingChange['after']): string => (value === null ? 'default' : JSON.stringify(value));
  const lines = edited.flatMap(({ name, changes }) => [
    changes.length ? name : `${name} (unchanged)`,
    ...changes.map(({ setting, before, after }) => `  ${setting}: ${shown(before)} → ${shown(after)}`),
  ]);
  print(edited, lines.join('\n'));
  if (preview) say('This was a preview. Nothing was saved.');
}
