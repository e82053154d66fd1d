import type { Field } from '../contract/actions.ts';
import { AGREEING, DRASTIC, FETCHING, FINDING, MONEY, SAVING, SIGNING_IN } from './words.ts';

interface FormField extends Field {
  type: string;
  /** Its name, id, label and placeholder, as words. */
  hints: string;
}

/** What a page says of the element that input is about to reach. */
export interface Control extends FormField {
  role: 'link' | 'button' | 'text' | 'choice' | 'option' | 'tab' | 'none';
  /** A link's address, unless it only runs a script. */
  href: string;
  submits: boolean;
  /** The roles, labels and class names of what lies around it. */
  surroundings: string;
  /** The text of the table row, and of the dialog, that it is in. */
  row: string;
  dialog: string;
  page: string;
  /** How many password fields its document has. */
  passwords: number;
  form: { method: string; action: string; submitLabel: string; fields: FormField[] } | null;
}

/**
 * `wary` is harmless in itself, but may well make the page save: a tick, or a control that does not say what it does.
 * `save` stores what is on the page, and `drastic` does something else that matters.
 */
export type Effect = 'harmless' | 'sign-in' | 'wary' | 'edit' | 'save' | 'drastic';

const LONGEST_COMMAND = 60;
const SIGN_IN_ADDRESS = /sign-?_?in|log-?_?[io]n|auth|passport|sso|mfa|otp|2fa|two-?step/i;
const ACTING_ADDRESS = /delete|remove|destroy|archive|cancel|refund|pause|buy|sign-?out|log-?out|action=/i;
const IDENTITY_WORDS = /\b(user ?(name|id)?|e ?mail|login|phone|mobile)\b|账号|帐号|用户名|会员名|手机|邮箱/i;
const DATE_FIELD = /^(date|month|week|datetime-local)$/;
const RANGE_WORDS = /\b(from|to|since|until|range|calendar|date ?picker|pagination|pager)\b|开始|结束/i;

/** The deed that a label names. In "Save red search light" the first verb counts, and in "Apply filters" the object. */
export function deedOf(label: string): 'drastic' | 'save' | 'agree' | 'read' | undefined {
  const text = label.slice(0, LONGEST_COMMAND);
  const at = (words: RegExp): number => words.exec(text)?.index ?? Number.POSITIVE_INFINITY;
  const reads = Math.min(at(FINDING), at(FETCHING));
  const isBrief = text.split(/\s+/).length <= 4;
  const clearsFilter = isBrief && /^(remove|delete)\b.*\bfilters?$|^(移除|删除)筛选/i.test(text);
  const makesFile = isBrief && at(FETCHING) < Infinity && !/upload|import|上传|导入/i.test(text);
  if (at(DRASTIC) < Infinity && at(DRASTIC) <= reads && !clearsFilter && at(DRASTIC) <= at(SAVING)) return 'drastic';
  if (at(SAVING) < reads && !makesFile) return 'save';
  if (reads < Infinity) return 'read';
  return isBrief && AGREEING.test(text) ? 'agree' : undefined;
}

function namesIdentity({ type, hints }: FormField): boolean {
  return type === 'email' || IDENTITY_WORDS.test(hints);
}

function isSignInForm({ form, page }: Control): boolean {
  if (!form || ['drastic', 'save'].includes(deedOf(form.submitLabel) ?? '')) return false;
  const typed = form.fields.filter(({ type }) => !/^(hidden|checkbox|radio)$/.test(type));
  if (typed.length > 3 || typed.filter(({ type }) => type === 'password').length > 1) return false;
  if (typed.length === 2 && typed.some(({ type }) => type === 'password') && typed.some(namesIdentity)) return true;
  const paths = [page, form.action]
    .map((address) => URL.parse(address))
    .map((url) => `${url?.hostname}${url?.pathname}`);
  return SIGNING_IN.test(form.submitLabel) || paths.some((path) => SIGN_IN_ADDRESS.test(path.replace(/author/gi, '')));
}

function namesFilter({ type, hints }: FormField): boolean {
  return type === 'search' || (type !== 'textarea' && FINDING.test(hints) && !MONEY.test(hints));
}

function isReadingForm({ form }: Control): boolean {
  if (!form || form.fields.some(({ type }) => type === 'file')) return false;
  const deed = deedOf(form.submitLabel);
  const shown = form.fields.filter(({ type }) => type !== 'hidden');
  if (deed === 'drastic' || deed === 'save') return false;
  return deed === 'read' || form.method === 'get' || (shown.length > 0 && shown.every(namesFilter));
}

function isInFilter({ surroundings, row }: Control): boolean {
  return !row && (FINDING.test(surroundings) || RANGE_WORDS.test(surroundings)) && !/result/i.test(surroundings);
}

/** What entering a value in the field amounts to. */
export function effectOfTyping(control: Control): Effect {
  const isLooseSignIn =
    !control.form && !control.row && control.passwords === 1 && (control.type === 'password' || namesIdentity(control));
  if (isSignInForm(control) || isLooseSignIn) return 'sign-in';
  if (control.type === 'search' || isReadingForm(control)) return 'harmless';
  // Beside a row's id, or above a Save button, even a field called "Search terms" is the seller's data.
  const isData = control.row !== '' || ['drastic', 'save'].includes(deedOf(control.form?.submitLabel ?? '') ?? '');
  const isRange =
    (DATE_FIELD.test(control.type) || RANGE_WORDS.test(control.hints)) && !control.form && !MONEY.test(control.hints);
  return !isData && (namesFilter(control) || isInFilter(control) || isRange) ? 'harmless' : 'edit';
}

export function effectOfSubmitting(control: Control): Effect {
  if (isSignInForm(control)) return 'sign-in';
  if (isReadingForm(control)) return 'harmless';
  if (deedOf(control.form?.submitLabel ?? '') === 'drastic') return 'drastic';
  // A form that names no method is handled by a script, whose request says more than the form does.
  return control.form?.method === 'post' || deedOf(control.form?.submitLabel ?? '') ? 'save' : 'wary';
}

/** `edited` says whether the task has changed a field of this page, for "OK" to agree to. */
export function effectOfClicking(control: Control, edited: boolean): Effect {
  const { role, name, href, dialog } = control;
  const deed = deedOf(name);
  if (role === 'text' || role === 'tab') return 'harmless';
  if (role === 'choice' || (role === 'option' && deed !== 'drastic')) return effectOfTyping(control);
  if (role === 'link' && href) return deed === 'drastic' && ACTING_ADDRESS.test(href) ? 'drastic' : 'harmless';
  // Often this clears filters. Where it empties a list, its request is new, and is judged then.
  if (/^(remove all|全部移除)$/i.test(name) && !control.submits) return 'wary';
  if (deed === 'drastic') return isInFilter(control) && /^(remove|移除)/i.test(name) ? 'harmless' : 'drastic';
  if (deed === 'save') return isInFilter(control) && !edited ? 'wary' : 'save';
  if (SIGNING_IN.test(name.slice(0, LONGEST_COMMAND)) || isSignInForm(control)) return 'sign-in';
  if (deed === 'read') return 'harmless';
  if (control.submits) return effectOfSubmitting(control);
  if (deed !== 'agree') return name ? 'harmless' : 'wary';
  if (DRASTIC.test(dialog)) return 'drastic';
  if (edited) return 'save';
  return isInFilter(control) || isReadingForm(control) ? 'harmless' : 'wary';
}
