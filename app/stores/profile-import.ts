import type { z } from 'zod';
import type { BrowserAccount, ProfileImport } from '../contract/backends.ts';
import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';
import type { BackendRecords } from './backend-records.ts';
import { type Backends, pickProfile } from './backends.ts';
import type { StoreLifecycle } from './lifecycle.ts';
import { say } from './messages.ts';
import type { Stores } from './stores.ts';

type Imported = z.input<typeof ProfileImport>;

const MAX_STEM = 95;

interface ProfileImportDeps {
  backendRecords: BackendRecords;
  backends: Backends;
  stores: Stores;
  lifecycle: StoreLifecycle;
}

/** Makes a store of each chosen profile that has none. A name that is taken gets a number. */
export async function importProfiles(
  { backendRecords, backends, stores, lifecycle }: ProfileImportDeps,
  account: BrowserAccount,
  { profiles: chosen, tags }: { profiles?: string[]; tags: string[] },
  age: 'fresh' | 'recent',
): Promise<Imported> {
  const listed = await backends.profiles(account, age);
  const taken = new Set(stores.list().flatMap(({ name, slug }) => [looseName(name), slug]));
  const [added, skipped]: [Imported['added'], Imported['skipped']] = [[], []];
  for (const profile of new Set(chosen?.map((reference) => pickProfile(listed, reference)) ?? listed)) {
    const holder = profile.storeId && stores.find(profile.storeId);
    const stem = Array.from(profile.name).slice(0, MAX_STEM).join('');
    let name = stem;
    for (let copy = 2; taken.has(looseName(name)); copy++) name = `${stem} (${copy})`;
    try {
      if (holder) throw new AppError('conflict', say.alreadyAStore({ name: holder.name }));
      const backend = { kind: account.kind, account: account.id, profile: profile.id };
      const { id, slug } = await lifecycle.add({ name, tags, backend });
      taken.add(looseName(name)).add(slug);
      added.push({ id, name, slug });
    } catch (error) {
      if (!(error instanceof AppError)) throw error;
      skipped.push({ name: profile.name, reason: error.text });
    }
  }
  return { account: backendRecords.account(account.id), added, skipped };
}
