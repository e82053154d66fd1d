import type { Caller } from '../contract/auth.ts';
import { AppError } from '../contract/errors.ts';
import { looseName } from '../contract/names.ts';
import type { Target, Work } from '../contract/schedules.ts';
import type { Store } from '../contract/stores.ts';
import { NewTask } from '../contract/tasks.ts';
import type { Message } from '../contract/text.ts';
import { marketplaceOf } from '../marketplaces/marketplaces.ts';
import type { Stores } from '../stores/stores.ts';
import type { ScheduleDeps } from './deps.ts';
import { say } from './messages.ts';

/** The stores of this moment. A named one that the caller may no longer use is kept, so that its run fails and says why. */
export function storesIn(stores: Stores, caller: Caller, { stores: ids, tag }: Target): Store[] {
  return ids
    ? ids.flatMap((id) => stores.find(id) ?? [])
    : stores.list(caller).filter(({ tags }) => !tag || tags.map(looseName).includes(looseName(tag)));
}

/** As `storesIn`, but never none. */
export function requireStores(stores: Stores, caller: Caller, target: Target): Store[] {
  const [found, { stores: ids, tag }] = [storesIn(stores, caller, target), target];
  if (found.length) return found;
  const cause = ids ? say.storesRemoved() : tag ? say.noneTagged({ tag }) : say.noStores();
  throw new AppError('conflict', say.nowhereToRun({ cause }));
}

/** With ids in place of names, which can change. */
export function checkedTarget(stores: Stores, caller: Caller, given: Target, notOne: Message = say.sayWhere()): Target {
  const { stores: named, tag, all } = given;
  if ([named, tag, all].filter(Boolean).length !== 1) throw new AppError('invalid', notOne);
  return named ? { stores: stores.resolveAll(caller, named).map(({ id }) => id) } : given;
}

export function taskOf(work: Work, title: string, store: Store): NewTask {
  return NewTask.strict().parse({ ...work, goal: work.goal ?? title, store: store.id });
}

/** Throws unless the work could start in at least one of the stores. The others then fail by themselves. */
export function requireStartable(tasks: ScheduleDeps['tasks'], caller: Caller, work: Work, stores: Store[]): void {
  let first: unknown;
  for (const store of stores) {
    try {
      return tasks.check(caller, taskOf(work, 'A check', store), { batch: 'none yet' });
    } catch (error) {
      first ??= error;
    }
  }
  throw first;
}

/** Refuses what could not run now. Gives it back with the provider's id in place of its name, which can change. */
export function checkedWork(
  { stores, providers, tasks }: Pick<ScheduleDeps, 'stores' | 'providers' | 'tasks'>,
  caller: Caller,
  given: Work,
  target: Target,
): Work {
  const { routine, goal, script, provider, marketplace } = given;
  if ([routine, goal, script].filter(Boolean).length !== 1) throw new AppError('invalid', say.sayWhat());
  const work = { ...given, provider: provider && providers.find(provider).id };
  const chosen = requireStores(stores, caller, target);
  for (const { accounts } of chosen) if (marketplace) marketplaceOf(marketplace, accounts);
  requireStartable(tasks, caller, work, chosen);
  return work;
}
