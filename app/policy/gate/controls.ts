// What a page says of a control. It decides what is suspected and what a card shows, and never lets a request pass.
import type { Field } from '../../contract/actions.ts';
import { DRASTIC, FETCHING, FINDING, MONEY, SAVING, SIGNING_IN } from './label-words.ts';
import { namesSignIn } from './request-terms.ts';

interface FormField {
  type: string;
  /** Its name, id, label and placeholder, as words. */
  hints: string;
}

/** A row of a list. `marks` are the words of its text, links and attributes, among which its id usually is. */
export interface ListRow {
  name: string;
  text: string;
  marks: string[];
}

/** The element that input is about to reach. */
export interface Control extends FormField, Field {
  role: 'link' | 'button' | 'text' | 'choice' | 'option' | 'tab' | 'none';
  submits: boolean;
  /** The roles, labels and class names of what lies around it. */
  surroundings: string;
  row: ListRow | null;
  /** Whether it is the box that ticks its row, or all rows. */
  ticksRow: boolean;
  /** The text of the dialog that it is in. */
  dialog: string;
  page: string;
  /** How many password fields its document shows. */
  passwords: number;
  /** `fields` are the first of those that a person sees. */
  form: { method: string; action: string; submitLabel: string; fields: FormField[] } | null;
}

const LONGEST_COMMAND = 60;
const IDENTITY_WORDS = /\b(user ?(name|id)?|e ?mail|log|login|phone|mobile)\b|账号|帐号|用户名|会员名|手机|邮箱/i;
const DATE_FIELD = /^(date|month|week|datetime-local)$/;
const RANGE_WORDS = /\b(from|to|min|max|since|until|range|calendar|date ?picker|pagination|pager)\b|开始|结束/i;

/** The effect that a label names. In "Save red search light" the first verb counts, and in "Apply filters" the object. */
export function effectOf(label: string): 'drastic' | 'save' | 'read' | undefined {
  const text = label.slice(0, LONGEST_COMMAND);
  const at = (words: RegExp): number => words.exec(text)?.index ?? Number.POSITIVE_INFINITY;
  const reads = Math.min(at(FINDING), at(FETCHING));
  const isBrief = text.split(/\s+/).length <= 4;
  const clearsFilter = isBrief && /^(remove|delete)\b.*\bfilters?$|^(移除|删除)筛选/i.test(text);
  const makesFile = isBrief && at(FETCHING) < Infinity && !/upload|import|上传|导入/i.test(text);
  if (at(DRASTIC) < Infinity && at(DRASTIC) <= reads && !clearsFilter && at(DRASTIC) <= at(SAVING)) return 'drastic';
  const adds = /^(add|negate|block|report) /i.test(text) && !/\bfilters?\b/i.test(text);
  if ((at(SAVING) < reads && !makesFile) || adds) return 'save';
  return reads < Infinity ? 'read' : undefined;
}

export function namesWrite(label: string): boolean {
  const effect = effectOf(label);
  return effect === 'drastic' || effect === 'save';
}

/** Whether it belongs to a form that is shaped as a sign-in, and is called one by its address or its button. */
export function isSignIn(control: Control, holdsSecret = false): boolean {
  const { form, page, passwords, row, name, role, type, hints } = control;
  if (row || passwords > 1 || namesWrite(form?.submitLabel || (role === 'button' ? name : ''))) return false;
  const label = (form?.submitLabel || name).slice(0, LONGEST_COMMAND);
  // A password that a page asks for before some action has no user name beside it.
  const hasUserName = form?.fields.some((field) => field.type === 'email' || IDENTITY_WORDS.test(field.hints));
  if (holdsSecret && (hasUserName || namesSignIn(page))) return true;
  if (!form) {
    const isCredential = type === 'password' || type === 'email' || IDENTITY_WORDS.test(hints);
    return passwords === 1 && (namesSignIn(page) || SIGNING_IN.test(label) || (role === 'text' && isCredential));
  }
  const typed = form.fields.filter((field) => !/^(checkbox|radio|select)/.test(field.type));
  if (!typed.length || typed.length > 4 || typed.some((field) => /^(textarea|file)$/.test(field.type))) return false;
  return namesSignIn(page) || namesSignIn(form.action) || (passwords === 1 && SIGNING_IN.test(label));
}

function namesFilter({ type, hints }: FormField): boolean {
  return type === 'search' || (type !== 'textarea' && FINDING.test(hints) && !MONEY.test(hints));
}

function isReadingForm({ form }: Control): boolean {
  if (!form || namesWrite(form.submitLabel) || form.fields.some(({ type }) => type === 'file')) return false;
  const isAllFilters = form.fields.length > 0 && form.fields.every(namesFilter);
  return effectOf(form.submitLabel) === 'read' || form.method === 'get' || isAllFilters;
}

/** Whether what is entered in the field looks like the seller's data, as against a way of finding some. */
export function holdsData(control: Control): boolean {
  const { type, hints, form, row, surroundings } = control;
  if (type === 'search' || control.ticksRow || isSignIn(control)) return false;
  // Beside a row's id, or above a Save button, even a field called "Search terms" is the seller's data.
  if (row || namesWrite(form?.submitLabel ?? '')) return true;
  const isInFilter = (FINDING.test(surroundings) || RANGE_WORDS.test(surroundings)) && !/result/i.test(surroundings);
  const isRange = (DATE_FIELD.test(type) || RANGE_WORDS.test(hints)) && !form && !MONEY.test(hints);
  return !(isReadingForm(control) || namesFilter(control) || isInFilter || isRange);
}
