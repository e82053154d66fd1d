import { isDeepStrictEqual } from 'node:util';
import { AppError } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import type { RoutineArguments, RoutineCall } from '../task-records/row.ts';
import { dayIn } from '../platform/dates.ts';
import { headerOf } from './header.ts';
import { say } from './messages.ts';
import { valueOf, valuesOf } from './params.ts';
import type { RoutineVersion } from './versions.ts';

/** The task's marketplace and the routine's are one thing, whichever way it is given. */
export function callOf(
  { name, version, code }: Pick<RoutineVersion, 'name' | 'version' | 'code'>,
  { params, asOf }: RoutineArguments,
  store: Store,
  wanted?: string | null,
): RoutineCall {
  const header = headerOf(code);
  const today = dayIn(asOf.zone ?? header.zone, Date.parse(asOf.at));
  const [key, param] = Object.entries(header.params).find(([, { type }]) => type === 'marketplace') ?? [];
  const given = key && wanted ? { [key]: wanted, ...params } : params;
  const values = valuesOf(header.params, given, store, today);
  const chosen = key ? (values[key] as { code: string } | null)?.code : undefined;
  if (key && param && wanted && !isDeepStrictEqual(values[key], valueOf(key, param, wanted, today, store.accounts))) {
    throw new AppError('invalid', say.marketplaceTwice({ wanted, given: String(given[key]) }));
  }
  const { switchesMarketplace } = header;
  return { name, version, params: given, asOf, values, marketplace: chosen ?? wanted ?? null, switchesMarketplace };
}
