import { randomUUID } from 'node:crypto';
import type {
  AccountFields,
  AccountPlan,
  BackendChoice,
  BackendKind,
  BrowserAccount,
  ListedProfile,
  Profile,
  StoreBackend,
} from '../contract/backends.ts';
import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';
import type { Feed } from '../platform/feed.ts';
import type { BackendRecords } from './backend-records.ts';
import { say } from './messages.ts';

/** Long enough for an import to ask the vendor once, and not once a store. */
const LIST_MS = 60_000;

interface BackendDeps {
  records: BackendRecords;
  browsers: {
    kinds(): BackendKind[];
    describe(choice: BackendChoice): StoreBackend & { claim?: string };
    describeAccount(kind: string, fields: AccountFields): { name: string; address: string };
    profiles(account: AccountPlan): Promise<Profile[]>;
  };
  machines: {
    checkCopy(path: string, storeId?: string): void;
    replace(storeId: string, copyFrom?: string): Promise<void>;
  };
  feed: Feed;
}

export function pickProfile<T extends Profile>(profiles: T[], reference: string): T {
  const byId = profiles.filter(({ id }) => id === reference);
  const [found, second] = byId.length ? byId : profiles.filter(({ name }) => looseName(name) === looseName(reference));

  if (!found) throw new AppError('not_found', say.noProfile({ reference }));
  if (second) throw new AppError('conflict', say.severalProfiles({ reference }));
  return found;
}

/** Connects vendors' accounts, and gives stores their browsers. */
export class Backends {
  private readonly lists = new Map<string, { at: number; profiles: Profile[] }>();

  constructor(private readonly deps: BackendDeps) {}

  /** Nothing is saved unless the vendor's client accepts it. */
  async connect(kind: string, fields: AccountFields, signal?: AbortSignal): Promise<BrowserAccount> {
    const { records, browsers } = this.deps;
    const { name, address } = browsers.describeAccount(kind, fields);
    const id = records.accounts().find((each) => each.kind === kind && each.name === name)?.id ?? randomUUID();
    const plan = { ...fields, id, kind, name, address };
    const profiles = await browsers.profiles(plan);
    signal?.throwIfAborted();
    const account = records.saveAccount(plan);
    this.lists.set(account.id, { at: Date.now(), profiles });
    this.accountsChanged();
    return account;
  }

  remove(reference: string): void {
    const { id } = this.deps.records.account(reference);
    this.deps.records.removeAccount(id);
    this.lists.delete(id);
    this.accountsChanged();
  }

  async profiles({ id, kind }: BrowserAccount, age: 'fresh' | 'recent'): Promise<ListedProfile[]> {
    const { records, browsers } = this.deps;
    return (await this.list(id, age)).map((profile) => {
      const { claim } = browsers.describe({ kind, account: id, profile: profile.id });
      return { ...profile, storeId: records.holderOf(claim)?.id ?? null };
    });
  }

  /** Checks the choice and changes nothing. What it returns records it at once, and then closes the old browser. */
  async prepare(given: BackendChoice, storeId?: string): Promise<(storeId: string) => Promise<void>> {
    const { records, browsers, machines } = this.deps;
    const account = this.accountFor(given);
    const choice = { ...given, account: account?.id };
    browsers.describe(choice);
    const profile = account && (await this.profileOf(account.id, given.profile ?? ''));
    const { claim, ...described } = browsers.describe({ ...choice, profile: profile?.id });
    const { kind: _, account: accountId, copyFrom, ...fields } = { ...choice, profile: profile?.id };
    records.assertFree(claim, storeId);
    if (copyFrom) machines.checkCopy(copyFrom, storeId);
    const shown = { ...described, label: profile?.name ?? described.label };
    return async (id) => {
      records.assign(id, { shown, claim, accountId, fields });
      await machines.replace(id, copyFrom);
      this.deps.feed.publish({ topic: 'stores', storeId: id });
    };
  }

  /** The only account of its kind need not be named. */
  private accountFor({ kind, account: reference }: BackendChoice): BrowserAccount | undefined {
    const ofKind = this.deps.records.accounts().filter((each) => each.kind === kind);
    const hasAccounts = this.deps.browsers.kinds().some((each) => each.kind === kind && each.accountFields.length);
    if (hasAccounts && !ofKind.length) throw new AppError('invalid', say.connectAccountFirst({ kind }));
    if (!reference) return ofKind.length === 1 ? ofKind[0] : undefined;
    const account = this.deps.records.account(reference);
    if (account.kind !== kind)
      throw new AppError('invalid', say.otherKindOfAccount({ name: account.name, kind: account.kind, kind2: kind }));
    return account;
  }

  private async profileOf(accountId: string, reference: string): Promise<Profile> {
    const recent = await this.list(accountId, 'recent');
    const isKnown = recent.some(({ id, name }) => id === reference || name === reference);
    return pickProfile(isKnown ? recent : await this.list(accountId, 'fresh'), reference);
  }

  private async list(accountId: string, age: 'fresh' | 'recent'): Promise<Profile[]> {
    const known = this.lists.get(accountId);
    if (known && age === 'recent' && Date.now() - known.at < LIST_MS) return known.profiles;
    const account = this.deps.records.unseal(accountId);
    if (!account) throw new AppError('not_found', say.accountRemoved());
    const profiles = await this.deps.browsers.profiles(account);
    this.lists.set(accountId, { at: Date.now(), profiles });
    return profiles;
  }

  private accountsChanged(): void {
    this.deps.feed.publish({ topic: 'stores', storeId: null });
  }
}
