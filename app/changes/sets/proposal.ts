import { z } from 'zod';
import { changedFieldName } from '../../contract/change-messages.ts';
import { lines, type Text } from '../../contract/text.ts';
import type { Marketplace } from '../../marketplaces/marketplaces.ts';
import { decimalsOf, exact } from '../../marketplaces/money.ts';
import { type ChangeRow, MAX_CHANGE_ROWS } from '../../contract/changes.ts';
import { AppError } from '../../contract/errors.ts';
import { quoted } from '../../tables/grid.ts';
import { say } from '../messages.ts';
import { fieldNamed, isFigure, kindOf, wordsOf } from './fields.ts';
import { firstOf } from '../text.ts';
import { canonical, STATE_NAMES } from './values.ts';

const Words = (most: number): z.ZodString => z.string().trim().min(1).max(most);
const Value = z.union([z.string().max(5000), z.number()]);

const ProposedRow = z.strictObject({
  marketplace: Words(40).optional(),
  entity: Words(40).describe('keyword, target, ad_group, campaign, product, or the site’s own word'),
  id: z.string('Give the id as text: a number loses digits').trim().min(1).max(200).describe('The exact id or SKU'),
  label: Words(300).optional().describe('What a person calls it'),
  field: Words(40).describe(
    'bid, budget, price, sale_price, quantity, state, negative_exact, negative_phrase, keyword_exact, or another',
  ),
  before: Value.nullable().describe('What the site shows now; null for a keyword that is added'),
  after: Value,
  bid: Value.optional().describe('For keyword_exact: the new keyword’s bid'),
  reason: Words(1000).optional(),
  page: Words(2000).nullish().describe('The address of its edit page, or of a list that leads there'),
  column: Words(200).nullish().describe('Its heading or label there, unless that is the field’s name'),
});

export const Proposal = z.strictObject({
  title: Words(200).optional(),
  marketplace: Words(40).optional().describe('Such as DE or amazon-DE; for any other shop, its currency'),
  site: Words(2000).optional().describe('The site’s address, unless the rows’ pages or the open tab say it'),
  replaces: Words(200).optional().describe('The id of this task’s waiting set, which is then withdrawn'),
  rows: z.array(ProposedRow).min(1).max(MAX_CHANGE_ROWS),
  apply: Words(100_000).optional().describe('Python that applies CHANGE_SET later with no model, as for an undo'),
});
export type Proposal = z.infer<typeof Proposal>;

export const OfSet = z.object({ id: z.string().max(200).describe('The change set’s id') });

export type NewRow = Omit<
  ChangeRow,
  'n' | 'status' | 'warnings' | 'passed' | 'seen' | 'editedBy' | 'proposedAfter' | 'undone' | 'reason'
> & { reason: Text };

const PROBLEMS_SHOWN = 30;
const LARGEST = 100_000_000;

function boundsOf(field: string, { limits, currency }: Marketplace): [least: number, most: number] {
  if (field === 'quantity') return [0, LARGEST];
  if (field === 'bid' && limits) return [limits.minBid, limits.maxBid];
  if (field === 'budget' && limits) return [limits.minBudget, limits.maxBudget];
  return [1 / 10 ** decimalsOf(currency), LARGEST];
}

function valueOf(field: string, given: string | number, { currency }: Marketplace): string {
  // A number has no thousands mark, and four decimals keep it from being read as if it had.
  const text =
    typeof given === 'number' && isFigure(field) ? exact(given).toFixed(Math.max(4, exact(given).dp())) : String(given);
  const value = canonical(field, text, currency);
  if (value !== undefined) return value;
  const wanted =
    kindOf(field) === 'state'
      ? say.aState({ stateNames: STATE_NAMES })
      : say.clearlyAnAmount({ field: changedFieldName(field), currency });
  throw new AppError('invalid', say.notAValue({ given: quoted(given), wanted }));
}

/** The value that a row is to get, in its one spelling, if the marketplace takes it. */
export function checkedAfter(
  row: Pick<NewRow, 'field' | 'before'>,
  given: string | number,
  marketplace: Marketplace,
): string {
  const { field, before } = row;
  const after = valueOf(field, given, marketplace);
  if (after === (before ?? '')) throw new AppError('invalid', say.changesNothing({ after: quoted(after) }));
  const problem = kindOf(field) === 'addition' && marketplace.platform.ads?.keywordProblem?.(after);
  if (problem) throw new AppError('invalid', say.badKeyword({ problem }));
  if (!isFigure(field)) return after;
  const decimals = kindOf(field) === 'money' ? decimalsOf(marketplace.currency) : 0;
  const [least, most] = boundsOf(field, marketplace);
  if (exact(after).dp() > decimals) throw new AppError('invalid', say.tooManyDecimals({ after, decimals }));
  if (exact(after).gte(least) && exact(after).lte(most)) return after;
  throw new AppError(
    'invalid',
    say.outOfRange({ field: changedFieldName(field), after, code: marketplace.code, least, most }),
  );
}

/** A task's reason is its own words, and a rule's is a message. */
export type ProposedRow = Omit<Proposal['rows'][number], 'reason'> & { reason?: Text };

function rowOf(given: ProposedRow, marketplace: Marketplace, site: string): NewRow {
  const { id, label = id, reason = '', column = null } = given;
  const field = fieldNamed(given.field) ?? given.field;
  const entity = wordsOf(given.entity).replaceAll(' ', '_');
  if ((given.before === null) !== (kindOf(field) === 'addition')) throw new AppError('invalid', say.needsBefore());
  if (given.before === null && entity !== 'campaign' && entity !== 'ad_group')
    throw new AppError('invalid', say.negativeNeedsParent());
  const isKeyword = field === 'keyword_exact';
  if (isKeyword ? entity !== 'ad_group' || given.bid === undefined : given.bid !== undefined)
    throw new AppError('invalid', say.keywordNeedsBid());
  const bid = given.bid === undefined ? null : checkedAfter({ field: 'bid', before: null }, given.bid, marketplace);
  const page = given.page ? URL.parse(given.page, site) : undefined;
  if (page !== undefined && page?.origin !== site) throw new AppError('invalid', say.pageElsewhere({ site }));
  const before = given.before === null ? null : valueOf(field, given.before, marketplace);
  const after = checkedAfter({ field, before }, given.after, marketplace);
  return { entity, id, label, field, before, after, bid, reason, page: page?.href ?? null, column };
}

/** Equal for two rows that change the same thing. */
export function subjectOf(row: Pick<NewRow, 'entity' | 'id' | 'field' | 'before' | 'after'>): string {
  const { entity, id, field, before, after } = row;
  return JSON.stringify([entity, id, field, before === null ? after.toLowerCase() : '']);
}

/** Gives every item's result, or refuses them all with each one's problem. */
export function allOrNone<T, R>(items: T[], numberOf: (item: T, at: number) => number, work: (item: T) => R): R[] {
  const problems: Text[] = [];
  const results = items.flatMap((item, at) => {
    try {
      return [work(item)];
    } catch (error) {
      if (!(error instanceof AppError)) throw error;
      problems.push(say.inRow({ n: numberOf(item, at), text: error.text }));
      return [];
    }
  });
  if (problems.length) throw new AppError('invalid', lines([...firstOf(problems, PROBLEMS_SHOWN), say.noRowTaken()]));
  return results;
}

export function rowsOf({ rows }: { rows: ProposedRow[] }, marketplace: Marketplace, site: string): NewRow[] {
  const subjects = new Set<string>();
  return allOrNone(
    rows,
    (_, at) => at + 1,
    (given) => {
      const row = rowOf(given, marketplace, site);
      if (subjects.has(subjectOf(row)))
        throw new AppError('invalid', say.changedTwice({ field: changedFieldName(row.field) }));
      subjects.add(subjectOf(row));
      return row;
    },
  );
}
