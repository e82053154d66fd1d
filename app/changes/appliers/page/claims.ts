import { decimalsOf, exact } from '../../../marketplaces/money.ts';
import type { Field, SiteRequest } from '../../../contract/actions.ts';
import { segmentsOf } from '../../../policy/gate/request-terms.ts';
import { fieldNamed, identifies, kindOf, namesField, namesSetting, wordsOf } from '../../sets/fields.ts';
import type { NewRow } from '../../sets/proposal.ts';
import { canonical } from '../../sets/values.ts';

/** A value of a request. `home` is the path of the record that it is in. */
export interface RequestPart extends Field {
  home: string;
  /** Which of the fields with this name it is, if there are several. */
  turn: number | undefined;
}

/** What a request says about one row's field. */
export interface Claim {
  id: RequestPart;
  parts: RequestPart[];
  /** In the field's one spelling, where they have one. */
  values: string[];
}

export const EARLIER = /\b(old|prev|previous|current|original|before|expected)\b/;

export function partsOf({ url, fields }: SiteRequest): RequestPart[] {
  const [totals, turns] = [new Map<string, number>(), new Map<string, number>()];
  for (const { name } of fields) totals.set(name, (totals.get(name) ?? 0) + 1);
  const inBody = fields.map(({ name, value }): RequestPart => {
    turns.set(name, (turns.get(name) ?? 0) + 1);
    // A list of bare ids shares the values beside it.
    const home = name.replace(/(\.\d+|\[\d*\])$/, '').replace(/(^|[.[])[^.[]*$/, '$1');
    return { name, value, home, turn: totals.get(name) === 1 ? undefined : turns.get(name) };
  });
  return [...inBody, ...segmentsOf(url).map((value) => ({ name: '/id', value, home: '', turn: undefined }))];
}

/** `bid[123]` and `price_MUG-1` name their rows. */
export function withoutId(name: string, id: string): string | undefined {
  const at = name.indexOf(id);
  const [before, after] = [name.slice(0, at), name.slice(at + id.length)];
  const isWhole = at >= 0 && /(^|[[._:-])$/.test(before) && /^($|[\].:]|[_-]\p{L}+$)/u.test(after);
  // A small number between dots is a place in a list.
  return isWhole && !(/^\d{1,3}$/.test(id) && /(^|\.)$/.test(before)) ? `${before} ${after}` : undefined;
}

/** The name's last part that means something: `bid` in `input.keywords.0.bid.amount`. */
export function leafOf(name: string): string {
  const steps = name.split(/[.[\]]/).filter((step) => /\p{L}/u.test(step));
  const at = steps.findLastIndex(
    (step) => !/^(value|amount|new|cents|micros|amount_?(in_?)?(cents|micros))$/i.test(step),
  );
  return steps.slice(Math.max(at, 0)).join(' ');
}

/** An amount is in the unit that its name gives, or else in `usualUnit`. */
export function valueIn(
  field: string,
  { name, value }: Field,
  currency: string,
  usualUnit?: 'minor' | 'micros',
): string | undefined {
  const isWhole = kindOf(field) === 'money' && /^\d+$/.test(value);
  const unit = isWhole ? (/\b(cents?|minor|micros)\b/.exec(wordsOf(name))?.[1] ?? usualUnit) : undefined;
  const places = unit === 'micros' ? 6 : decimalsOf(currency);
  return canonical(
    field,
    unit
      ? exact(value)
          .div(10 ** places)
          .toFixed(6)
      : value,
    currency,
  );
}

/** Whether the part is in the same record of the request as the id. */
export function isBeside(id: RequestPart, { name, turn }: RequestPart): boolean {
  return name.startsWith(id.home) && (!turn || !id.turn || turn === id.turn);
}

function claimBeside(
  row: NewRow,
  id: RequestPart,
  near: { part: RequestPart; name: string }[],
  currency: string,
): Claim | undefined {
  const present = near.filter(({ name }) => !EARLIER.test(wordsOf(name)));
  const named = present.filter(({ name }) => namesField(row, leafOf(name)));
  // In `{key: "123", v: "1.30"}` only the value tells, unless the request speaks of another field.
  const isOfAnother = near.some(({ part }) => (fieldNamed(part.value) ?? row.field) !== row.field);
  const nameless = present.filter(
    ({ part, name }) =>
      part !== id &&
      !isOfAnother &&
      !namesSetting(leafOf(name)) &&
      part.name !== '/id' &&
      (kindOf(row.field) !== 'state' || /\p{L}/u.test(part.value.replace(/^(true|false|on|off)$/, ''))) &&
      valueIn(row.field, part, currency) === row.after,
  );
  const parts = (named.length ? named : nameless).map(({ part }) => part);
  return parts.length
    ? { id, parts, values: parts.map((part) => valueIn(row.field, part, currency) ?? part.value) }
    : undefined;
}

/** Each place where the request gives the row's field a value. */
export function claimsOn(row: NewRow, parts: RequestPart[], currency: string): Claim[] {
  const keyed = parts.flatMap((part) => {
    const name = withoutId(part.name, row.id);
    return name === undefined ? [] : { part, name };
  });
  const inNames = keyed[0] && claimBeside(row, { ...keyed[0].part, value: row.id }, keyed, currency);
  if (inNames) return [inNames];
  return parts
    .filter(({ name, value }) => value === row.id && identifies(row, leafOf(name), value))
    .flatMap((id) => {
      const near = parts.flatMap((part) => (isBeside(id, part) ? { part, name: part.name } : []));
      return claimBeside(row, id, near, currency) ?? [];
    });
}
