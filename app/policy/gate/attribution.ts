// Which of a task's steps a request belongs to, and what a person is shown of it.
import type { Deed, Field, SiteRequest } from '../../contract/actions.ts';
import { carries } from '../requests.ts';
import type { ListRow } from './controls.ts';
import { termsOf } from './request-terms.ts';
import { anyItemAt, steadyFields } from './sameness.ts';

/** A field as a person sees it. `sent` is a chosen option's own value. */
export interface Shown extends Field {
  sent: string;
}

/** What the page showed around a control as it was used. */
export interface Scene {
  /** The control's row; in a menu or a dialog, that of the control which opened it. */
  row: ListRow | null;
  ticked: ListRow[];
  heading: string;
  /** The fields of a small form, which say what is done even if the task left them as they were. */
  given: Shown[];
  /** The text of the dialog that the control is in, or of the browser's own that it led to. */
  confirmation: string;
  /** The texts in which an amount may stand, the nearest first. */
  nearby: string[];
}

/** One thing that a task did in a page. */
export interface Step {
  verb: 'Click' | 'Submit' | 'Change' | 'Press' | 'Open' | 'Run';
  label: string;
  scene: Scene;
  /** Whether it only searched, filtered, or opened a menu or a tab. */
  isLooking: boolean;
}

/** A field that the task has changed, and whose value has not been sent. */
export interface Edit {
  row: ListRow | null;
  name: string;
  before: string;
  /** Whether `before` was only what an empty field shows, and not the item's own value. */
  wasUnset: boolean;
  after: string;
  /** How a request may spell it: a dropdown's option has a value as well as a label. */
  spellings: string[];
  isData: boolean;
  /** False once the field has left the page. */
  isShown: boolean;
}

export interface Attribution {
  step: Step | undefined;
  summary: string;
  deed: Deed;
  edits: Edit[];
  /** The words by which a request may name the action's items. */
  marks: string[];
  /** What the person's approval is bound to, besides the request. */
  identity: unknown;
}

export const NO_SCENE: Scene = { row: null, ticked: [], given: [], heading: '', confirmation: '', nearby: [] };

const CODES = Intl.supportedValuesOf('currency').join('|');
const FIGURE = String.raw`\d(?:[\d.,]|[\u00a0\u202f](?=\d{3}))*(?<![.,])`;
const AMOUNT = new RegExp(
  String.raw`-?(?:[A-Z]{0,2}\p{Sc}|\b(?:${CODES}))\s?${FIGURE}|-?${FIGURE}\s?(?:\p{Sc}(?!\s?\d)|元|円|zł|kr\b|(?:${CODES})\b)`,
  'gu',
);

/** From the first text that has exactly one, since of several none is known to be the one meant. */
function amountIn(texts: string[]): string | null {
  const found = texts.map((text) => [...new Set(text.match(AMOUNT))]);
  return found.find((amounts) => amounts.length === 1)?.[0] ?? null;
}

function isCarried(request: SiteRequest, { spellings }: Edit): boolean {
  return spellings.some((text) => carries(request, text));
}

/** A save can come long after its click, so the step whose row the request names goes before the latest one. */
function stepBehind(request: SiteRequest, steps: Step[]): Step | undefined {
  const { ids } = termsOf(request);
  const names = ({ scene }: Step): boolean => ids.some((id) => scene.row?.marks.includes(id));
  const latest = steps.at(-1);
  if (latest && (names(latest) || (!latest.scene.row && !latest.isLooking && latest.verb === 'Submit'))) return latest;
  return (
    steps.findLast((step) => !step.isLooking && names(step)) ?? steps.findLast((step) => !step.isLooking) ?? latest
  );
}

function distinct<T>(all: T[], keyOf: (each: T) => string): T[] {
  return [...new Map(all.map((each) => [keyOf(each), each])).values()];
}

export function attribute(request: SiteRequest, steps: Step[], edits: Edit[]): Attribution {
  const step = stepBehind(request, steps);
  const { row, ticked, given, heading, confirmation, nearby } = step?.scene ?? NO_SCENE;
  const isAtHand = (edit: Edit): boolean => edit.isData && edit.isShown && (!edit.row || edit.row.name === row?.name);
  // A widget's option and the hidden dropdown that it sets are one change.
  const isEcho = (edit: Edit): boolean =>
    edit.before === '' && edits.some((other) => other.before !== '' && other.after === edit.after && !other.isData);
  const made = distinct(
    edits.filter((edit) => !isEcho(edit) && (isCarried(request, edit) || isAtHand(edit))),
    (edit) => JSON.stringify([edit.row?.name, edit.name]),
  );
  const editedRows = made.flatMap((edit) => edit.row ?? []);
  const own = editedRows.length ? editedRows : row ? [row] : [];
  const rows = distinct(own.length ? own : ticked, ({ name, text }) => `${name} ${text}`);
  const items = rows.length
    ? rows.map(({ name, text }) => ({ name, detail: text }))
    : [{ name: heading, detail: '' }].filter(({ name }) => name);
  const untouched = given.filter(
    ({ name, sent }) => carries(request, sent) && !made.some((edit) => edit.name === name),
  );
  const changes = [
    ...made.map((edit) => ({
      item: edit.row?.name ?? '',
      name: edit.name,
      before: edit.wasUnset ? '' : edit.before,
      after: edit.after,
    })),
    ...untouched.map(({ name, value }) => ({ item: '', name, before: '', after: value })),
  ];
  const texts = [confirmation, step?.label ?? '', ...(made.length && !confirmation ? [] : nearby)];
  const isPlain = step && step.verb !== 'Run' && step.verb !== 'Open';
  return {
    step,
    summary: isPlain
      ? `${step.verb} "${step.label}"`
      : `${step?.verb === 'Open' ? 'Open' : 'Send'} ${request.endpoint}`,
    deed: { items, changes, amount: amountIn(texts), confirmation: confirmation || null },
    edits: made,
    marks: [
      ...rows.flatMap(({ marks }) => marks),
      ...request.fields.map(({ value }) => value),
      ...termsOf(request).ids,
    ],
    identity: [
      items.map(({ name }) => name).sort(),
      // The request binds the changes that it carries. The others may go in a further request of the same click.
      made.flatMap((edit) => (isCarried(request, edit) ? [] : `${edit.row?.name} ${edit.after}`)).sort(),
      confirmation.match(AMOUNT),
    ],
  };
}

/** What has been allowed for one step. */
export interface Allowed extends Pick<Attribution, 'marks' | 'deed'> {
  requests: SiteRequest[];
}

/**
 * Whether a further request of an allowed step is part of the same action. `others` are earlier steps that have sent
 * nothing yet, and may be sending it only now.
 */
export function completes(request: SiteRequest, allowed: Allowed, others: Step[], edits: Edit[]): boolean {
  const { ids } = termsOf(request);
  const isShown = (id: string): boolean => allowed.marks.includes(id);
  const valuesOf = (each: SiteRequest): string => JSON.stringify([each.endpoint, steadyFields(each, Date.now())]);
  if (edits.some((edit) => edit.isData && isCarried(request, edit))) return false;
  if (allowed.requests.some((sent) => valuesOf(sent) === valuesOf(request))) return false;
  if (ids.some((id) => !isShown(id) && others.some(({ scene }) => scene.row?.marks.includes(id)))) return false;
  const alike = allowed.requests.filter((sent) => anyItemAt(sent) === anyItemAt(request));
  // A page may send one request for each ticked row.
  if (alike.length) return alike.length < allowed.deed.items.length && (!others.length || ids.some(isShown));
  return !others.length || ids.some(isShown);
}
