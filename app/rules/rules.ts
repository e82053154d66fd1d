import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { type Caller, mayUse } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';
import { Permission, type PermissionTerms } from '../contract/permissions.ts';
import type { Rule, RuleDefinition, RulePreview } from '../contract/rules.ts';
import type { Target } from '../contract/schedules.ts';
import type { Store } from '../contract/stores.ts';
import { checkedTarget, requireStores } from '../schedules/work.ts';
import type { Database } from '../storage/database.ts';
import { SHORTEST_ID } from '../storage/ids.ts';
import { say } from './messages.ts';
import type { Previews } from './preview.ts';
import type { RuleRecords, StoredRule } from './records.ts';
import type { RuleRuns, RuleRunDeps } from './runs.ts';
import { checkedParams, templateNamed, TEMPLATES } from './templates/templates.ts';

type Shown = z.input<typeof Rule>;
type Preview = z.input<typeof RulePreview>;
type Edit = Partial<Pick<RuleDefinition, 'params' | 'target'> & Pick<StoredRule, 'name' | 'paused' | 'version'>>;

const MAX_PER_PERSON = 200;

function mayEdit(caller: Caller, rule: StoredRule): boolean {
  return caller.role === 'admin' || caller.id === rule.userId;
}

/** All that the rest of the server does with rules. Whatever takes a caller checks their rights. */
export class Rules {
  constructor(
    private readonly deps: Pick<RuleRunDeps, 'users' | 'stores' | 'changes'> & { database: Database },
    private readonly records: RuleRecords,
    readonly runs: RuleRuns,
    private readonly previews: Previews,
  ) {}

  list(caller: Caller): Shown[] {
    return this.visible(caller).map((rule) => this.present(caller, rule));
  }

  get(caller: Caller, reference: string): Shown {
    return this.present(caller, this.resolve(caller, reference));
  }

  add(caller: Caller, { name, paused, ...definition }: RuleDefinition & Pick<StoredRule, 'name' | 'paused'>): Shown {
    const rule = { ...this.draft(caller, definition), name, paused };
    this.checkName(rule);
    this.records.insert(rule);
    return this.present(caller, rule);
  }

  async edit(caller: Caller, reference: string, edit: Edit): Promise<Shown> {
    const { database, changes, users } = this.deps;
    const old = this.editable(caller, reference);
    if (edit.version !== undefined && edit.version !== old.version) throw new AppError('stale', say.edited());
    const params = edit.params ? checkedParams(old.template, edit.params) : old.params;
    const before = this.withoutRemoved(old.target);
    const given = edit.target ? this.checkedTarget(users.find(old.userId) ?? caller, edit.target) : before;
    const isNewVersion = !isDeepStrictEqual([params, given], [old.params, before]);
    const target = edit.target ? given : old.target;
    const { name = old.name, paused = old.paused } = edit;
    const rule = { ...old, name, paused, params, target, version: old.version + Number(isNewVersion) };
    const isResumed =
      edit.paused === false && this.runs.storesOf(rule).some(({ id }) => changes.permissions.stopOf(rule, id));
    this.checkName(rule);
    database.transaction(() => {
      if (isResumed) changes.permissions.acceptVolumes(caller, rule);
      if (isNewVersion) changes.permissions.withdraw(caller, rule.id);
      if (paused) changes.permissions.dropUnsent(rule.id);
      this.records.update(rule.id, { name, paused, params, target, version: rule.version });
    })();
    if (paused || isNewVersion) await this.runs.inTurn(() => this.runs.withdrawPending(rule));
    if (isResumed && !paused) await this.runs.runNow(rule.id);
    return this.present(caller, rule);
  }

  async remove(caller: Caller, reference: string): Promise<Shown> {
    const rule = this.editable(caller, reference);
    const shown = this.present(caller, rule);
    this.deps.changes.permissions.withdraw(caller, rule.id);
    await this.runs.inTurn(() => {
      this.runs.withdrawPending(rule);
      this.records.remove(rule.id);
    });
    return shown;
  }

  async run(caller: Caller, reference: string): Promise<Shown> {
    const { id, paused } = this.editable(caller, reference);
    if (paused) throw new AppError('conflict', say.isPaused());
    await this.runs.runNow(id);
    return this.get(caller, id);
  }

  preview(caller: Caller, reference: string, pastDays: number): Promise<Preview> {
    const rule = this.resolve(caller, reference);
    return this.previews.of(rule, this.storesFor(caller, rule), pastDays);
  }

  /** An edit of a rule takes over that rule's waiting rows, and not its permission. */
  previewDraft(caller: Caller, given: RuleDefinition, pastDays: number, replaces?: string): Promise<Preview> {
    const old = replaces === undefined ? undefined : this.resolve(caller, replaces);
    const rule = { ...this.draft(caller, given), ...(old && { id: old.id, version: 0 }) };
    return this.previews.of(rule, this.storesFor(caller, rule), pastDays);
  }

  /** For the version and the stores that the admin saw. */
  async grant(
    caller: Caller,
    reference: string,
    given: PermissionTerms & { version: number; stores: string[] },
  ): Promise<Shown> {
    const rule = this.resolve(caller, reference);
    const { permittable } = TEMPLATES[rule.template];
    if (!permittable.length) throw new AppError('invalid', say.nothingPermittable());
    if (given.fields.some((field) => !permittable.includes(field)))
      throw new AppError('invalid', say.notPermittable({ fields: permittable }));
    const own = new Set(this.runs.storesOf(rule).map(({ id }) => id));
    const stores = this.deps.stores.resolveAll(caller, given.stores);
    const outside = stores.find(({ id }) => !own.has(id));
    if (outside) throw new AppError('invalid', say.notOfRule({ store: outside.name }));
    const seen = (await this.previews.of(rule, stores, 0)).flatMap(({ storeId, marketplace, now }) =>
      marketplace && !now.problem ? { storeId, marketplace, rowCount: now.rowCount } : [],
    );
    if (rule.version !== given.version || this.records.find(rule.id)?.version !== given.version)
      throw new AppError('stale', say.edited());
    const ids = stores.map(({ id }) => id);
    this.deps.changes.permissions.grant(caller, rule, given, ids, seen);
    this.records.announce();
    return this.get(caller, rule.id);
  }

  withdraw(caller: Caller, reference: string): Shown {
    const rule = this.editable(caller, reference);
    this.deps.changes.permissions.withdraw(caller, rule.id);
    this.records.announce();
    return this.present(caller, rule);
  }

  private draft(caller: Caller, given: RuleDefinition): StoredRule {
    const template = templateNamed(given.template);
    const params = checkedParams(template, given.params);
    const target = this.checkedTarget(caller, given.target);
    const fresh = { id: randomUUID(), version: 1, createdAt: new Date().toISOString() };
    return { ...fresh, template, params, target, name: '', userId: caller.id, paused: false };
  }

  private checkedTarget(owner: Caller, given: Target): Target {
    const target = checkedTarget(this.deps.stores, owner, given, say.oneTarget());
    requireStores(this.deps.stores, owner, target);
    return target.stores ? { stores: target.stores.toSorted() } : target;
  }

  private withoutRemoved(target: Target): Target {
    return target.stores ? { stores: target.stores.filter((id) => this.deps.stores.find(id)) } : target;
  }

  private checkName({ id, name, userId }: StoredRule): void {
    if (!looseName(name)) throw new AppError('invalid', say.blankName());
    const others = this.records.all().filter((other) => other.userId === userId && other.id !== id);
    if (others.some((other) => looseName(other.name) === looseName(name)))
      throw new AppError('conflict', say.nameTaken({ name }));
    if (others.length >= MAX_PER_PERSON) throw new AppError('too_large', say.tooMany({ most: MAX_PER_PERSON }));
  }

  private storesFor(caller: Caller, rule: StoredRule): Store[] {
    return this.runs.storesOf(rule).filter(({ id }) => mayUse(caller, id));
  }

  private visible(caller: Caller): StoredRule[] {
    return this.records.all().filter((rule) => mayEdit(caller, rule) || this.storesFor(caller, rule).length);
  }

  /** By id, the start of one, or name. Of several with one name, the caller's own is meant. */
  private resolve(caller: Caller, reference: string): StoredRule {
    const rules = this.visible(caller);
    const named = rules.filter(({ name }) => looseName(name) === looseName(reference));
    const [rule, another] =
      [
        rules.filter(({ id }) => reference.length >= SHORTEST_ID && id.startsWith(reference)),
        named.filter(({ userId }) => userId === caller.id),
        named,
      ].find(({ length }) => length) ?? [];
    if (another) throw new AppError('conflict', say.twoRules({ rule: reference }));
    if (!rule) throw new AppError('not_found', say.noRule({ rule: reference }));
    return rule;
  }

  private editable(caller: Caller, reference: string): StoredRule {
    const rule = this.resolve(caller, reference);
    if (!mayEdit(caller, rule)) throw new AppError('forbidden', say.notYours());
    return rule;
  }

  private present(caller: Caller, rule: StoredRule): Shown {
    const { userId, ...shown } = rule;
    const target = this.withoutRemoved(rule.target);
    const [stores, times] = [this.storesFor(caller, rule), this.records.runTimes(rule.id)];
    const permission = this.deps.changes.permissions.inForce(rule);
    const mine = (ids: string[]): string[] => ids.filter((id) => mayUse(caller, id));
    return {
      ...shown,
      title: TEMPLATES[rule.template].title,
      target: target.stores ? { stores: mine(target.stores) } : target,
      owner: this.deps.users.find(userId)?.name ?? '',
      mayEdit: mayEdit(caller, rule),
      stores: stores.map(({ id }) => id),
      permission: permission ? Permission.parse({ ...permission, stores: mine(permission.stores) }) : null,
      results: stores.flatMap(({ id, slug, name }) =>
        this.records.results(rule.id, id).map(({ found: _found, ...result }) => ({
          storeId: id,
          store: slug,
          storeName: name,
          at: new Date(times.get(id)!).toISOString(),
          ...result,
        })),
      ),
    };
  }
}
