import { isDeepStrictEqual } from 'node:util';
import { AppError } from '../contract/errors.ts';
import type { Store } from '../contract/stores.ts';
import type { Params } from '../contract/tasks.ts';
import { todayIn } from './dates.ts';
import { headerOf } from './header.ts';
import { valueOf, valuesOf } from './params.ts';
import type { Version } from './versions.ts';

export interface Arguments {
  params: Params;
  /** What "last week" counts from. With no zone it is the routine's, or else this computer's. */
  asOf: { at: string; zone?: string };
}

/** One version of a routine, with all that it takes worked out for one store. */
export interface Call extends Arguments {
  name: string;
  version: number;
  values: Record<string, unknown>;
  marketplace: string | null;
}

/** The task's marketplace and the routine's are one thing, whichever way it is given. */
export function callOf(
  { name, version, code }: Pick<Version, 'name' | 'version' | 'code'>,
  { params, asOf }: Arguments,
  store: Store,
  wanted?: string | null,
): Call {
  const header = headerOf(code);
  const today = todayIn(asOf.at, asOf.zone ?? header.zone);
  const [key, param] = Object.entries(header.params).find(([, { type }]) => type === 'marketplace') ?? [];
  const given = key && wanted ? { [key]: wanted, ...params } : params;
  const values = valuesOf(header.params, given, store, today);
  const chosen = key ? (values[key] as { code: string } | null)?.code : undefined;
  if (key && param && wanted && !isDeepStrictEqual(values[key], valueOf(key, param, wanted, today))) {
    throw new AppError('invalid', `The marketplace is given twice, as ${wanted} and as ${given[key]}. Give it once.`);
  }
  return { name, version, params: given, asOf, values, marketplace: chosen ?? wanted ?? null };
}
