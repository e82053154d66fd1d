import type { SiteRequest } from '../../contract/actions.ts';
import { carries } from '../requests.ts';
import { effectOf, namesWrite } from './controls.ts';
import { type FieldKind, type Terms, termsOf } from './request-terms.ts';

/** All that is known of a request besides what it says itself. */
export interface Circumstances {
  /** What a site rule, or a person, says of it. */
  rule: 'read' | 'write' | undefined;
  /** `page` loads a tab's page and `frame` an inner one; a `resource` is an image or a script; a `message` goes over a socket. */
  carrier: 'page' | 'frame' | 'data' | 'resource' | 'beacon' | 'message';
  /** `unprompted` if the task has done nothing in the document that sent it. */
  author: 'unprompted' | 'prompted' | 'script';
  /** Whether it is one of the last that a page sends as it is left. */
  isParting: boolean;
  /** Whether a script of the task's has run in that document. */
  isScripted: boolean;
  /** Whether the site has made this same operation unprompted, and whether it has been held as a write. */
  isFamiliar: boolean;
  wasHeld: boolean;
  /** The control that the task used last. `isConfirmed` if the site then asked whether to go on. */
  control: { label: string; isInRow: boolean; isConfirmed: boolean } | undefined;
  /** What the task has entered and not yet sent, other than in search, filter and sign-in fields. */
  entered: string[];
  /** Whether the task's last input was to a sign-in form, with nothing else entered in the page. */
  isSigningIn: boolean;
  /** Tokens that the page's own address has, as on a site that keeps its session there. */
  ambientTokens: string[];
}

export type Verdict =
  | { is: 'read'; by: 'rule' | 'graphql' | 'get' | 'search' | 'export' | 'switch' | 'sign-in' | 'keep-alive' }
  | { is: 'read'; by: 'unprompted' | 'familiar' }
  /** `unknown` shows neither a read nor a write, and is held as a write is. */
  | { is: 'write' | 'unknown' }
  /** Dropped, with nobody asked. `maybe-telemetry` has a name that a shop's own data could have. */
  | { is: 'telemetry' | 'maybe-telemetry' };

interface Case extends Circumstances, Terms {
  request: SiteRequest;
  isGet: boolean;
  /** The effect that the control's label names. */
  effect: ReturnType<typeof effectOf>;
  isWriteLabel: boolean;
  /** Whether it carries what the task entered, other than as a thing to look up. */
  carriesEntered: boolean;
  /** Whether any field of these kinds has a value. */
  has: (...kinds: FieldKind[]) => boolean;
}

const FINDING: FieldKind[] = ['paging', 'search', 'narrowing'];
const NO_CHOICE = /^(|0|-1|null|false|all|asc|desc)$/i;
const PAGE_OR_ORDER = /^[po]$/;
const DAY = /^(\d{4}[-/]?\d\d[-/]?\d\d|\d{10,13}$)/;
/** A socket's own upkeep, which says nothing of the shop. */
const KEEP_ALIVE = /^(2probe|ping|pong|heartbeat|hb|ka|keep-?alive|phoenix)$/i;

function isPlainWrite({ graphql, hasWritingMethod, names, ids }: Case): boolean {
  return graphql === 'mutation' || hasWritingMethod || names.act || (names.actOnItem && ids.length > 0);
}

function isSignIn(given: Case): boolean {
  const { names, isSigningIn, isSignInHandshake, fields, author, carrier } = given;
  if (author === 'script' || names.act || given.carriesEntered) return false;
  if ((names.actOnItem || names.edit) && !names.signIn) return false;
  if (isSignInHandshake && (carrier === 'page' || carrier === 'frame')) return true;
  if (isSigningIn) return !given.hasWritingMethod || names.signIn;
  // A session is renewed with nothing but its tokens.
  const isBare = fields.every(
    ({ name, kind, isBlank }) => isBlank || kind === 'scope' || /grant_type|^query$/.test(name),
  );
  return names.signIn && isBare && !given.hasWritingMethod;
}

/** Whether a GET shows any sign of acting. */
function getActs(given: Case): boolean {
  const { names, request, control, carrier, fields, ids, has } = given;
  // Images and scripts are often served by token, and no label leads to one.
  if (carrier === 'resource') return isPlainWrite(given) || given.hasUnknownAction;
  const namesItem =
    ids.length > 0 ||
    fields.some(
      ({ kind, name, value, isBlank }) => kind === 'other' && !isBlank && /\d/.test(value) && !PAGE_OR_ORDER.test(name),
    );
  const hasToken = request.tokens.some((name) => !given.ambientTokens.includes(name));
  const finds =
    names.search ||
    names.export ||
    (names.report && !given.ownId) ||
    (!ids.length && fields.some(({ kind }) => kind === 'search'));
  const isFollowed = carrier === 'page' || carrier === 'frame';
  // `/messages/5` is the item's own page, whatever its link is called.
  const isItemsPage = given.ownId && !request.fields.length;
  return (
    isPlainWrite(given) ||
    given.hasUnknownAction ||
    given.addsItem ||
    (hasToken && !finds && !(has('paging') && !namesItem)) ||
    (names.actOnItem && namesItem) ||
    (names.edit && (has('amount', 'content') || (has('state') && ids.length > 0))) ||
    (!finds && ids.length > 0 && has('amount')) ||
    (!finds && ids.length > 0 && has('state') && (given.ownId || (isFollowed && control?.isInRow === true))) ||
    (!finds && given.carriesEntered && (namesItem || names.edit || given.effect === 'save')) ||
    (!finds &&
      namesItem &&
      !isItemsPage &&
      (control?.isConfirmed === true || (isFollowed && given.effect === 'drastic')))
  );
}

/** A name alone shows nothing: what the request carries must agree with it. */
function readingShown(given: Case): 'search' | 'export' | 'switch' | undefined {
  const { names, fields, ids, has, request, isWriteLabel } = given;
  if (isPlainWrite(given) || names.actOnItem || given.graphql || request.opaque || given.control?.isConfirmed)
    return undefined;
  const isPaged = fields.some(
    ({ kind, name, value }) => kind === 'paging' && (/^\d+$/.test(value) || /cursor/i.test(name)),
  );
  // A list may be narrowed by a title or a price, but one item's title or price is being set.
  const sets = has('amount', 'content') || given.carriesEntered;
  // Where the request carries too little to tell, the label must agree as well: the control's, or a chosen action's.
  const labels = [given.control?.label ?? '', ...(given.control && !given.effect ? given.entered : [])];
  const isAskedFor = given.author !== 'script' && labels.some((label) => effectOf(label) === 'read');
  const isOnlyNarrowed =
    isAskedFor || !fields.some(({ kind, value }) => /^(other|id)$/.test(kind) && !NO_CHOICE.test(value));
  // A list's form keeps its page number when one of its buttons acts on the ticked rows.
  const isList = isPaged && (given.carrier === 'data' || given.carrier === 'message' ? !given.selects : isOnlyNarrowed);
  const isNamed = names.search || names.export || names.report;
  if (isNamed && isList && !names.edit && !(sets && ids.length > 0)) return 'search';
  const hasTerm = fields.some(({ kind }) => kind === 'search');
  // "Remove all" takes a list's filters away, and the list is searched again.
  const isBareSearch = names.search && hasTerm && !has('other', 'id') && given.effect !== 'save';
  if (sets || (isWriteLabel && !isBareSearch) || names.configuration || (has('state') && given.ownId)) return undefined;

  const narrowing = fields.filter(({ kind }) => kind === 'narrowing');
  const isWholeList = narrowing.length > 0 && !ids.length;
  const hasFormat = fields.some(({ value }) => /^(csv|tsv|xlsx?|excel|pdf)$/i.test(value));
  if (names.export && (isAskedFor || hasFormat || isWholeList)) return 'export';
  // A buyer or a review can be reported too, but not for a period.
  if (names.report && (hasFormat || isWholeList || (isAskedFor && narrowing.length > 0))) return 'export';
  if (names.edit) return undefined;
  if (
    names.search &&
    (isAskedFor || (hasTerm && !given.selects) || isWholeList || (names.show && !has('other', 'state')))
  )
    return 'search';
  if (names.figures && narrowing.filter(({ value }) => DAY.test(value)).length > 1) return 'search';
  if (names.switch && has('scope') && !has('id', 'other', 'state')) return 'switch';
  // A list is often asked for at its own address, which names nothing.
  return !ids.length && !given.hasUnknownAction && ((isPaged && isOnlyNarrowed) || (hasTerm && isAskedFor))
    ? 'search'
    : undefined;
}

/** What a page sends before the task has touched it is its own doing, unless it carries on what the task began. */
function isPagesOwn(given: Case): boolean {
  const { author, carrier, isGet, names, ids } = given;
  if (author !== 'unprompted' || carrier === 'page' || (carrier === 'frame' && !isGet)) return false;
  if (given.wasHeld || given.carriesEntered || (given.isScripted && isPlainWrite(given))) return false;
  return !((names.act || names.actOnItem || given.request.method === 'DELETE') && ids.length > 0);
}

function isKeepAlive({ carrier, request, names }: Case): boolean {
  if (carrier !== 'message' || request.opaque) return false;
  const subscribes = /#(un)?(sub(scribe)?|join|leave|phx_join|connection_init|complete|stop)$/.test(request.endpoint);
  const namesOnlyTopics = request.fields.every(({ name }) => !/(^|\.)(ids?|sku|plan|product|item)/i.test(name));
  // Besides its word, a beat carries only counters and times. Engine.IO's are a bare number.
  const said = request.fields.filter(({ value }) => !/^(\d*|null)$/.test(value));
  const isBeat = said.length
    ? said.every(({ value }) => KEEP_ALIVE.test(value))
    : request.fields.every(({ name, value }) => !name && value.length < 3);
  return isBeat || (subscribes && namesOnlyTopics && !names.edit);
}

/** A request leaves only on positive evidence that it reads. The rules are in the order of docs/gate.md. */
export function judge(request: SiteRequest, circumstances: Circumstances): Verdict {
  const { rule, carrier, control, entered } = circumstances;
  if (rule) return rule === 'read' ? { is: 'read', by: 'rule' } : { is: 'write' };
  const terms = termsOf(request);
  const { names, fields } = terms;
  const isGet = /^(GET|HEAD)$/.test(request.method);
  const data = { fields: fields.filter(({ kind }) => (isGet ? !FINDING.includes(kind) : kind !== 'search')) };
  const given: Case = {
    ...circumstances,
    ...terms,
    request,
    isGet,
    effect: control && effectOf(control.label),
    isWriteLabel: namesWrite(control?.label ?? ''),
    carriesEntered: entered.some((text) => carries(data, text)),
    has: (...kinds) => fields.some(({ kind, isBlank }) => !isBlank && kinds.includes(kind)),
  };
  if (terms.graphql === 'query' && !terms.hasWritingMethod) return { is: 'read', by: 'graphql' };
  if (given.isGet && !getActs(given)) return { is: 'read', by: 'get' };
  if (isPagesOwn(given)) return { is: 'read', by: 'unprompted' };
  if (given.isFamiliar && carrier !== 'page') return { is: 'read', by: 'familiar' };
  if (isSignIn(given)) return { is: 'read', by: 'sign-in' };
  if (isKeepAlive(given)) return { is: 'read', by: 'keep-alive' };
  const shown = given.isGet || carrier === 'beacon' ? undefined : readingShown(given);
  if (shown) return { is: 'read', by: shown };

  // A page that is going releases its locks and reports its visit, and cannot be asked to do so again.
  if (given.isParting && !given.carriesEntered) return { is: 'telemetry' };
  const isPlain = isPlainWrite(given) || names.edit;
  const mayBeWrite = given.carriesEntered || terms.ownId || given.isWriteLabel;
  if (carrier !== 'page' && carrier !== 'frame' && !names.act) {
    if (names.telemetry || ((carrier === 'beacon' || carrier === 'resource') && !isPlain && !given.carriesEntered))
      return { is: 'telemetry' };
    if (names.maybeTelemetry && !mayBeWrite) return { is: 'maybe-telemetry' };
  }
  return {
    is: isPlain || given.carriesEntered || given.isWriteLabel ? 'write' : 'unknown',
  };
}
