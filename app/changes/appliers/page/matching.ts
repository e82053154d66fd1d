// Which approved rows a request saves, and whether it carries anything else that could change the site.
import type { Field, SiteRequest } from '../../../contract/actions.ts';
import { changedFieldName } from '../../../contract/change-messages.ts';
import type { Message, Text } from '../../../contract/text.ts';
import { marketplaceOf } from '../../../marketplaces/marketplaces.ts';
import { kindOfField } from '../../../policy/gate/request-terms.ts';
import { carries } from '../../../policy/requests.ts';
import { quoted } from '../../../tables/grid.ts';
import { say } from '../../messages.ts';
import {
  cellsFor,
  fieldNamed,
  IDENTIFIER,
  kindOf,
  mayNameField,
  namesField,
  namesSetting,
  wordsOf,
} from '../../sets/fields.ts';
import { whyNotReady } from '../../sets/row-states.ts';
import type { SetRow } from '../../sets/sets.ts';
import { canonical } from '../../sets/values.ts';
import {
  type Claim,
  claimsOn,
  EARLIER,
  isBeside,
  leafOf,
  partsOf,
  type RequestPart,
  valueIn,
  withoutId,
} from './claims.ts';
import type { CellControl, FormFields } from './page-view.ts';

/** What the server saw of a ready row in the document that sends the request. */
export interface Checked {
  cells: Field[];
  /** What the field's form held before the row's value was entered. */
  form: FormFields;
  keys: string[];
  control?: Pick<CellControl, 'name' | 'options'>;
  /** Whether the cells are all that the page shows, and not one row of a list. */
  isWholePage?: boolean;
}

export interface Candidate extends SetRow {
  checked: Checked | undefined;
  /** Set once the row's value has been entered in the page: `surely` if that was in the row's own field. */
  entered?: 'surely' | 'perhaps';
}
type Claimed = Candidate & { claim: Partial<Claim> & Pick<Claim, 'parts'> };

/** The rows that a request applies, with a doubt unless they account for all of it; or why it goes against a set. */
export type Match = { rows: Claimed[]; doubt?: Text } | { contradiction: Text };

const THING = /^(?:(keyword|target|ad ?group|campaign|product|item|listing|offer|ad|entity|row) )?(?:ids?|skus?)$/;
const ABOVE: Record<string, string[]> = {
  keyword: ['campaign', 'ad group'],
  target: ['campaign', 'ad group'],
  product_ad: ['campaign', 'ad group'],
  ad_group: ['campaign'],
};
const DOES_MORE = /\b(delete|remove|destroy|trash|duplicate|clone|copy|saveasnew|as new|refund|cancel|to all)\b/;
const SETS_STATE = /\b(archive|publish|unpublish)\b/;
const NOTHING = /^(|0|-1|false|off|null|\[\]|\{\})$/;

function currencyOf({ set }: SetRow): string {
  return marketplaceOf(set.marketplace).currency;
}

export function wrongValue({ row }: SetRow, value: string): Message {
  return say.wrongValue({
    field: changedFieldName(row.field),
    id: row.id,
    value: quoted(value),
    n: row.n,
    after: row.after,
  });
}

/** A page that is given 13.25 may send 1325, and an option by its value. */
function readingsOf(field: string, part: RequestPart, currency: string): (string | undefined)[] {
  return ([undefined, 'minor', 'micros'] as const).map((unit) => valueIn(field, part, currency, unit));
}

function spellsAfter(each: Candidate, part: RequestPart): boolean {
  const { row, checked } = each;
  const currency = currencyOf(each);
  const option = checked?.control?.options.find(({ value }) => value === part.value);
  if (option) return canonical(row.field, option.label, currency) === row.after;
  if (kindOf(row.field) === 'count' && /\b(delta|adjust\w*)\b/.test(wordsOf(leafOf(part.name))))
    return Number(part.value) === Number(row.after) - Number(row.before);
  return readingsOf(row.field, part, currency).includes(row.after);
}

/** Editors tidy markup and white space as they load, and fields are sent with or without their decimals. */
function isSameText(one: string, other: string): boolean {
  const plain = (text: string): string => text.replace(/<[^<>]*>|&nbsp;|\s/g, '');
  return plain(one) === plain(other) || (/\d/.test(one) && Number(one) === Number(other) && other !== '');
}

function valuesInForm({ checked }: Candidate, name: string): string[] | undefined {
  const fields = checked?.form.filter((field) => field.name === name) ?? [];
  return fields.length ? fields.flatMap(({ values }) => values) : undefined;
}

/** Where the request has a value that was entered in the page: under its control's name, beside its item's id, or alone. */
function claimOfEntered(each: Candidate, parts: RequestPart[]): Claimed['claim'] | undefined {
  const { row, checked } = each;
  const spelling = parts.filter(
    (part) => part.name !== '/id' && !EARLIER.test(wordsOf(part.name)) && spellsAfter(each, part),
  );
  const name = checked?.control?.name ?? '';
  const inForm = checked?.form.filter((field) => field.name === name) ?? [];
  const isOwnName = inForm.length === 1 && (each.entered === 'surely' || checked?.isWholePage || /\d/.test(name));
  if (isOwnName && parts.some((part) => part.name === name)) {
    const own = spelling.filter((part) => part.name === name);
    // Some forms send a hidden 0 before each box, and so have both values when it is ticked.
    return own.length
      ? { parts: parts.filter((part) => part.name === name && (own.includes(part) || kindOf(row.field) === 'state')) }
      : undefined;
  }
  // A box that is not ticked is left out of its form's request.
  const isWholeForm = parts.filter((part) => valuesInForm(each, part.name)).length > (checked?.form.length ?? 0) / 3;
  if (
    name &&
    inForm.length &&
    kindOf(row.field) === 'state' &&
    row.after !== 'enabled' &&
    isWholeForm &&
    !checked?.control?.options.length
  ) {
    if (parts.every((part) => part.name !== name || spellsAfter(each, part)))
      return { parts: parts.filter((part) => part.name === name) };
  }
  const named = spelling.filter(
    (part) => part.name === name || namesField(row, leafOf(part.name)) || mayNameField(row, leafOf(part.name)),
  );
  const isOfAnother = parts.some(({ value }) => /^\D+$/.test(value) && (fieldNamed(value) ?? row.field) !== row.field);
  const nameless = spelling.filter((part) => {
    const words = wordsOf(leafOf(part.name));
    const isOtherCell = checked?.cells.some(
      (cell) => wordsOf(cell.name) === words && canonical(row.field, cell.value, currencyOf(each)) !== row.before,
    );
    return (
      !isOfAnother &&
      (each.entered === 'surely' ? !fieldNamed(words) : !namesSetting(words)) &&
      !IDENTIFIER.test(words) &&
      !isOtherCell &&
      (kindOf(row.field) !== 'state' || /\p{L}/u.test(part.value))
    );
  });
  const possible = named.length ? named : nameless;
  const keys = [row.id, ...(checked?.keys ?? [])];
  const keyed = possible.filter((part) => keys.some((key) => withoutId(part.name, key) !== undefined));
  if (keyed.length) return { parts: keyed };
  for (const id of parts.filter(
    ({ name, value }) => value === row.id || (keys.includes(value) && IDENTIFIER.test(wordsOf(leafOf(name)))),
  )) {
    const near = possible.filter((part) => isBeside(id, part));
    if (near.length) return { id, parts: near };
  }
  return each.entered === 'surely' && possible.length ? { parts: possible } : undefined;
}

/** Whether the server saw the value there before anything was entered, so that sending it changes nothing. */
function isAsItWas(part: RequestPart, rows: Claimed[]): boolean {
  const field = fieldNamed(leafOf(part.name));
  return rows.some((each) => {
    if (valuesInForm(each, part.name)?.some((value) => isSameText(value, part.value))) return true;
    const { id } = each.claim;
    const isOfItem = each.checked?.isWholePage || !id || (part.name.startsWith(id.home) && part.turn === id.turn);
    const cells = isOfItem ? (each.checked?.cells ?? []) : [];
    if (!field) return cells.some(({ value }) => isSameText(value, part.value));
    const sent = each.entered ? readingsOf(field, part, currencyOf(each)) : [valueIn(field, part, currencyOf(each))];
    return cellsLike(each, field, cells).some((value) => sent.includes(value));
  });
}

function cellsLike(each: Candidate, field: string, cells: Field[]): string[] {
  const target = { ...each.row, field, column: null };
  const named = cellsFor(target, cells);
  const like = named.length ? named : cells.filter(({ name }) => mayNameField(target, name));
  return like.flatMap(({ value }) => canonical(field, value, currencyOf(each)) ?? []);
}

function shapeOf(name: string): string {
  return name.replace(/\d+/g, '');
}

function doesMore(words: string, rows: Candidate[]): boolean {
  return DOES_MORE.test(words) || (SETS_STATE.test(words) && rows.some(({ row }) => row.field !== 'state'));
}

/**
 * Where the rows' values were the only things entered, the page made the rest of the request from what the site gave it.
 * A part of it is then suspect only if the page showed something else there.
 */
function differsFromPage(part: RequestPart, rows: Claimed[]): boolean {
  const leaf = leafOf(part.name);
  const isDerived = rows.some(
    ({ row, claim }) =>
      kindOf(row.field) === 'money' &&
      mayNameField(row, leaf) &&
      !claim.parts.some(({ name }) => shapeOf(name) === shapeOf(part.name)),
  );
  if (doesMore(wordsOf(leaf), rows)) return !NOTHING.test(part.value);
  const inForm = rows.map((each) => valuesInForm(each, part.name)).find(Boolean);
  // A page respells texts and dates as it sends them, and sets fields of its own, such as the operation's name.
  if (inForm) {
    const kind = kindOfField(part.name);
    const isBlank = NOTHING.test(part.value) && inForm.every((value) => NOTHING.test(value));
    const isId = kind === 'id' && inForm.every((value) => /^\d*$/.test(value));
    return !isBlank && !isDerived && (isId || kind === 'amount' || kind === 'state' || /remov|delet/i.test(part.name));
  }
  const field = fieldNamed(leaf);
  return rows.some((each) => {
    const { id, parts } = each.claim;
    const isLike = (other: RequestPart | undefined): boolean =>
      other !== undefined && shapeOf(other.name) === shapeOf(part.name);
    // A second id in the same list, with no value of its own, is given the row's.
    if (id && isLike(id) && id.home === part.home && !id.turn) return true;
    if (parts.some(isLike)) return spellsAfter(each, part);
    const isOfItem = (!id || part.name.startsWith(id.home)) && !/[1-9]/.test(part.name.slice(id?.home.length));
    if (!isOfItem || !field || field === each.row.field || valueIn(field, part, currencyOf(each)) === undefined)
      return false;
    return each.checked?.cells.some(({ name }) => wordsOf(name) === wordsOf(leaf));
  });
}

/** Where a row is saved with nothing entered, as by a button, any other id, amount or state is suspect. */
function isSuspect(part: RequestPart, rows: Claimed[]): boolean {
  const words = wordsOf(leafOf(part.name));
  const thing = THING.exec(words);
  const parents = rows.flatMap(({ row }) => ABOVE[row.entity] ?? []);
  const isOtherThing = thing !== null && part.value !== '' && !parents.includes(thing[1] ?? '');
  const isSetting =
    words.split(' ').some(namesSetting) && !/\b(currency|old|previous|original|expected)\b/.test(wordsOf(part.name));
  const isLikeRows = rows.some(({ claim }) =>
    [claim.id, ...claim.parts].some((each) => each && shapeOf(each.name) === shapeOf(part.name)),
  );
  return isOtherThing || isSetting || isLikeRows;
}

/** The parts that may change something besides the rows. */
function straysIn(parts: RequestPart[], rows: Claimed[], typed: string[]): RequestPart[] {
  const accounted = new Set(rows.flatMap(({ claim }) => claim.parts));
  const ids = new Set(rows.map(({ row }) => row.id));
  const isEntered = rows.every(({ entered }) => entered);
  const isInPath = !isEntered && rows.some(({ claim }) => claim.id?.name === '/id');
  return parts.filter((part) => {
    if (
      accounted.has(part) ||
      part.name === '/id' ||
      ids.has(part.value) ||
      rows.some(({ claim }) => claim.id === part)
    )
      return false;
    // `/campaigns/7/update` with `{id: 9}` is about 9.
    if (isInPath && THING.test(wordsOf(leafOf(part.name))) && isSuspect(part, rows)) return true;
    const wasTyped = typed.some((text) => carries({ fields: [part] }, text));
    return (wasTyped || (isEntered ? differsFromPage(part, rows) : isSuspect(part, rows))) && !isAsItWas(part, rows);
  });
}

function doubtAbout(request: SiteRequest, label: string, rows: Claimed[], strays: RequestPart[]): Text | undefined {
  const verb = request.fields.find(({ name }) => name === '_method')?.value ?? request.method;
  const address = request.endpoint.replace(/^\w+ \w+:\/\/[^/]*/, '').replace(/\/[^/#]*-[^/#]*-[^/#]*/g, '');
  const isPlain = !request.opaque && verb.toUpperCase() !== 'DELETE' && !doesMore(wordsOf(`${address} ${label}`), rows);
  if (!isPlain) return say.mayDoMore();
  return strays[0] && say.carriesMore({ name: strays[0].name, value: quoted(strays[0].value) });
}

/** `typed` is what else the task has entered in the page, and `label` the control that it used last. */
export function matchRequest(request: SiteRequest, candidates: Candidate[], typed: string[], label = ''): Match {
  const parts = partsOf(request);
  const possible = candidates.filter(({ row }) => request.url.startsWith('http') && row.before !== null);
  const named = possible.flatMap((each) =>
    claimsOn(each.row, parts, currencyOf(each)).map((claim) => ({ ...each, claim })),
  );
  const entered = possible.flatMap((each): Claimed[] => {
    const claim = each.entered && each.checked ? claimOfEntered(each, parts) : undefined;
    return claim ? [{ ...each, claim }] : [];
  });
  const isSaved = ({ row }: Candidate): boolean => entered.some((each) => each.row === row);
  const asNamed = named.filter(
    (each) => each.checked && !isSaved(each) && each.claim.values.every((value) => value === each.row.after),
  );
  const rows: Claimed[] = [...entered, ...asNamed.map((each) => ({ ...each, entered: undefined }))];
  const others = named.filter((each) => !isSaved(each) && !asNamed.includes(each));
  const unchanged = new Set(
    others.flatMap(({ row, claim, checked }) =>
      claim.parts.filter((_, at) => checked && rows.length && claim.values[at] === row.before),
    ),
  );
  const strays = straysIn(parts, rows, typed).filter((part) => !unchanged.has(part));
  for (const each of others) {
    const { row, claim } = each;
    // A value belongs to the row's child, or to a later set's row for the same thing, but not to a sibling in a list.
    const isAnothers = (part: RequestPart): boolean =>
      rows.some(
        (other) =>
          other.claim.parts.includes(part) &&
          (other.row.id === row.id || shapeOf(other.claim.id?.name ?? '') !== shapeOf(claim.id.name)),
      );
    const changes = (part: RequestPart): boolean =>
      !isAnothers(part) && !unchanged.has(part) && !(rows.length > 0 && isAsItWas(part, rows));
    if (claim.parts.some(changes)) {
      const value = claim.values.find((value) => value !== row.after) ?? '';
      return { contradiction: each.checked ? wrongValue(each, value) : whyNotReady(each) };
    }
  }
  if (!rows.length) return { rows, doubt: say.carriesNoRow() };
  const distinct = [...new Map(rows.map((each) => [each.row, each])).values()];
  return { rows: distinct, doubt: doubtAbout(request, label, rows, strays) };
}

/**
 * Whether a request with none of the rows' values only saves their item as the page showed it. Some editors send one
 * before or after the request that has the value.
 */
export function savesItemUnchanged(request: SiteRequest, candidates: Candidate[], label: string): boolean {
  const parts = partsOf(request);
  const keys = candidates.flatMap(({ row, checked }) => [row.id, ...(checked?.keys ?? [])]);
  const last = request.endpoint.replace(/\/$/, '').split(/[/#]/).at(-1) ?? '';
  const isPlain = keys.includes(last) || /^(save|update|edit)/.test(wordsOf(last));
  const rows = candidates.map((each) => ({ ...each, claim: { parts: [] } }));
  const isKnown = (part: RequestPart): boolean =>
    part.name === '/id' ||
    keys.includes(part.value) ||
    /^(operationName|query|_locale)$/.test(part.name) ||
    isAsItWas(part, rows);
  return (
    isPlain &&
    parts.some(({ value }) => keys.includes(value)) &&
    parts.every(isKnown) &&
    !doubtAbout(request, label, rows, [])
  );
}
