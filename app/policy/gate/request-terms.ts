// What a request names and what it carries, read from the words that programmers give paths, operations and fields.
import { Kind, OperationTypeNode, parse } from 'graphql/language/index.js';
import type { Field, SiteRequest } from '../../contract/actions.ts';
import { DRASTIC, SAVING } from './label-words.ts';

function anyOf(list: string): RegExp {
  return new RegExp(`(?:^| )(?:${list.trim().split(/\s+/).join('|').replaceAll('_', ' ')})(?= |$)`);
}

/** Verbs that act wherever they stand. */
const ACTING =
  anyOf(`delete del remove destroy erase purge clear wipe flush reset cancel revoke void capture approve unapprove
  disapprove reject decline deny accept activate deactivate reactivate enable disable toggle pause unpause resume suspend ban unban
  unblock publish unpublish untrash unspam unarchive restore revert duplicate clone merge assign unassign mark dismiss fulfil fulfill
  relist delist reprice renew resend retry buy withdraw disburse install uninstall upgrade execute save insert upsert
  unsubscribe logout log_out signout sign_out logoff replace reorder promote demote increase decrease increment decrement`);
/** Verbs that also name a screen, such as the archive. They act when the request names an item. */
const ACTING_ON_ITEM =
  anyOf(`archive trash spam refund ship dispatch pay charge settle transfer send confirm complete finish close
  reopen hold release lock unlock block hide unhide flag pin unpin star follow copy move sync run start stop process apply claim set
  boost feature abuse subscribe submit`);
/** Verbs whose address, by GET and with no values, is that of a form. */
const EDITING = anyOf('add create new edit update change modify adjust patch put write upload import reply rename');
const CONFIGURING = anyOf(
  'settings? config configuration options? preferences? saved schedules? subscriptions? rules?',
);
const SEARCHING =
  anyOf(`search query list lists filter find lookup suggest suggestions? autocomplete browse count paging paginate
  datatables? grid get fetch load`);
const SHOWING = anyOf('details? info view show display preview index overview summary print');
const EXPORTING = anyOf('exports? download csv xlsx? excel pdf');
const REPORTING = anyOf('report\\w*');
const FIGURES = anyOf('stats statistics metrics analytics insights history dashboard charts? trends? summary logs');
const SWITCHING = anyOf('switch switcher setlang locale');
const SIGNING_IN =
  anyOf(`login log_in logon signin sign_in authenticate authentication authorize oauth\\d? sso saml oidc openid passport
  mfa otp totp 2fa two_step two_factor`);
/** These name signing in only as the last word: `/auth/groups` is a list. */
const SIGNING_IN_LAST = /(^| )(auth|sessions?|token|tokens? refresh|(auth|session) refresh)$/;
const ABOUT_SIGN_IN = anyOf('security setup enroll change edit history as');
const SIGN_IN_HANDSHAKE = /^(SAMLRe(quest|sponse)|id_token|redirect_uri|session_state|wresult|openid\.\w+)$/i;
const TELEMETRY = anyOf('telemetry beacons? rum pixel heartbeat keep_?alive ping pong sentry');
/** These name a shop's own data as often as they name telemetry. */
const MAYBE_TELEMETRY =
  anyOf(`analytics metrics? logs? logging track tracking events? stats? collect errors? impressions? poll polling
  preferences prefs`);

const PAGING = /^(paged?|(current )?page ?(no|num|number|index)?|offset|skip|cursor|draw|(start|end) (row|index))$/;
const SEARCH_FIELD = /^(q|s|query|term|search|search (text|term|terms|query|string|value|key|word|for))$/;
const NARROWING =
  anyOf(`limit take size length page_?size per_page filters? search query where criteria conditions? facets? domain sort sorting sorts order_?by ordering dir
  direction desc asc columns? fields group_?by dimensions metrics include expand from to since until after before start end begin min
  max date dates range period days month year time timezone tz format exact gte? lte? contains icontains`);
/** Whose data is meant, and how it is shown. None of these is an item. */
const SCOPE =
  anyOf(`shop store seller merchant account tenant org site channel marketplace country region lang language locale currency
  session client device app version referr?er redirect return next context`);
const ID = anyOf('ids? pks? skus? asins? uuids? gids? selected checked');
const AMOUNT = anyOf('price prices bid budget amount qty quantity stock cost discount');
const CONTENT = anyOf('title description body message note comment reply content text password value');
const STATE = anyOf('status state enabled active published visible paused approved hidden');
/** Fields that hold a part of the site's own address. */
export const ROUTE =
  /^(route|r|a|m|mode|controller|module|mod|page|view|type|kind|fn|function|event|verb|intent|submit)$/i;
const FILE = /\.(csv|tsv|txt|xlsx?|pdf|zip|gz|xml|json|m?js|css|map|svg|png|jpe?g|gif|webp|ico|woff2?|wasm)$/i;
const GRAPHQL_ENVELOPE = /^(\d+\.|payload\.)?(query|variables|operationName|extensions)\b|^(id|type)$/;
const MAX_GRAPHQL_TOKENS = 50_000;
const LONGEST_NAME = 300;

/** `bulkDelete_items.json` as `bulk delete items json`. */
export function wordsIn(name: string): string {
  return name
    .slice(0, LONGEST_NAME)
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim();
}

/** A path's segment with a digit in it, other than a version or a word such as `oauth2`. */
export function isIdSegment(segment: string): boolean {
  return (
    /\d/.test(segment) && !/^(v\d+(\.\d+)*|[a-z_-]{3,}\d|\w\d+\w|2fa|.*-v\d)$/i.test(segment.replace(/^\d+$/, '0-0'))
  );
}

function decoded(segment: string): string {
  return new URLSearchParams(`v=${segment.replaceAll('+', '%2B')}`).get('v') ?? '';
}

export function segmentsOf(address: string): string[] {
  return (URL.parse(address)?.pathname ?? '').split('/').filter(Boolean).map(decoded);
}

/** A product's address, such as `clear-glass-mug`, is a name and no command. `mark-as-paid` is one. */
function isSlug(segment: string): boolean {
  return /^[^-]+-(?!(as|to|all|for|from|selected|order|product|item)-)[^-]+-/.test(segment);
}

function isBlank({ value }: Field): boolean {
  return /^(|0|-1|null|undefined|\[\]|\{\})$/.test(value);
}

function acts(words: string): boolean {
  return ACTING.test(words) || (!ACTING_ON_ITEM.test(words) && !EDITING.test(words) && actsInAnyLanguage(words));
}

/** The English words of labels are left to the lists above, which know the nouns among them. */
function actsInAnyLanguage(words: string): boolean {
  return !/\b(purchase|checkout|check out|launch)\b/.test(words) && (DRASTIC.test(words) || SAVING.test(words));
}

export type FieldKind = 'paging' | 'search' | 'narrowing' | 'scope' | 'id' | 'amount' | 'content' | 'state' | 'other';

export function kindOfField(name: string): FieldKind {
  const words = wordsIn(name);
  const leaf = wordsIn(name.split(/[.[\]]/).findLast((step) => /\p{L}/u.test(step)) ?? '');
  if (SEARCH_FIELD.test(leaf)) return 'search';
  if (PAGING.test(leaf)) return 'paging';
  if (NARROWING.test(words)) return 'narrowing';
  if (AMOUNT.test(leaf)) return 'amount';
  if (SCOPE.test(leaf) || /^context\b/.test(words)) return 'scope';
  if (ID.test(leaf)) return 'id';
  if (STATE.test(leaf)) return 'state';
  return CONTENT.test(leaf) ? 'content' : 'other';
}

/** `mixed` has a query, and beside it something else, such as an operation that is given only by its hash. */
function graphqlIn(fields: Field[]): Terms['graphql'] {
  const documents = fields.filter(
    ({ name, value }) => /^(\d+\.|payload\.)?query$|^$/.test(name) && value.includes('{'),
  );
  if (!documents.length) return undefined;
  try {
    const definitions = documents.flatMap(
      ({ value }) => parse(value, { noLocation: true, maxTokens: MAX_GRAPHQL_TOKENS }).definitions,
    );
    if (
      definitions.some(
        (each) => each.kind === Kind.OPERATION_DEFINITION && each.operation === OperationTypeNode.MUTATION,
      )
    )
      return 'mutation';
  } catch {
    return undefined;
  }
  const inBatch = new Set(fields.flatMap(({ name }) => /^\d+(?=\.)/.exec(name) ?? []));
  const isBare = fields.every(({ name }) => !name || GRAPHQL_ENVELOPE.test(name) || kindOfField(name) === 'scope');
  return isBare && inBatch.size <= documents.length ? 'query' : 'mixed';
}

export interface Terms {
  graphql: 'query' | 'mutation' | 'mixed' | undefined;
  /** PUT, PATCH or DELETE, also by way of a `_method` field. */
  hasWritingMethod: boolean;
  /** What its address, its operation and the names of its flags say that it does. */
  names: Record<
    | 'act'
    | 'actOnItem'
    | 'edit'
    | 'configuration'
    | 'search'
    | 'show'
    | 'export'
    | 'report'
    | 'figures'
    | 'switch'
    | 'signIn'
    | 'telemetry'
    | 'maybeTelemetry',
    boolean
  >;
  /** An `action=` and the like that is not known to show something. */
  hasUnknownAction: boolean;
  /** Whether a verb that opens a form has the id after it, as in `/cart/add/5`. */
  addsItem: boolean;
  isSignInHandshake: boolean;
  /** Its fields, but for those that name the operation. */
  fields: (Field & { kind: FieldKind; isBlank: boolean })[];
  /** The ids in its path and fields. `ownId` is one that the request is about, and that no list is narrowed by. */
  ids: string[];
  ownId: boolean;
  /** Whether it carries a list of items, as of ticked rows. */
  selects: boolean;
}

export function namesSignIn(address: string): boolean {
  const host = wordsIn(URL.parse(address)?.hostname.split('.')[0] ?? '');
  const path = wordsIn(segmentsOf(address).slice(-3).join(' '));
  const route = wordsIn(URL.parse(address)?.hash.replace(/\?.*/s, '') ?? '');
  // The page on which a sign-in is set up is not one.
  if ([path, route].some((words) => CONFIGURING.test(words) || ABOUT_SIGN_IN.test(words))) return false;
  return [host, path, route].some((words) => SIGNING_IN.test(words) || SIGNING_IN_LAST.test(words));
}

export function termsOf(request: SiteRequest): Terms {
  const { url, endpoint, method, tokens } = request;
  const segments = segmentsOf(url);
  const isFile = FILE.test(segments.at(-1) ?? '');
  const named = segments.filter((each) => !isIdSegment(each) && !isSlug(each));
  const operations = endpoint.split('#')[1]?.split('+') ?? [];
  const fields = request.fields
    .filter(({ value }) => !operations.includes(value.replace(/\s/g, '_')))
    .map((field) => ({ ...field, kind: kindOfField(field.name), isBlank: isBlank(field) }));
  const given = fields.filter((field) => !field.isBlank);
  const routes = given.filter(({ name }) => ROUTE.test(name)).map(({ value }) => value);
  // A button sends its own name, and a link may say `?delete=5`.
  const flags = fields
    .filter(
      ({ name, value, kind }) =>
        /^(other|id)$/.test(kind) && !/\.|^submit$/i.test(name) && !/^(false|0|off|no)$/.test(value),
    )
    .map(({ name }) => wordsIn(name))
    .filter((words) => !/^(include|show|with|is|has|can)\b/.test(words));
  const isAsset = isFile && method === 'GET' && !/\.(json|xml)$/.test(url);
  const address = isAsset ? [] : named.slice(-2).map(wordsIn);
  const called = [...operations, ...routes].map(wordsIn);
  const last = [...address.slice(-1), ...called];
  const leading = flags.map((words) => words.split(' ')[0] ?? '');
  const says = (words: RegExp, texts = last): boolean => texts.some((text) => words.test(text));
  const host = wordsIn(URL.parse(url)?.hostname.split('.')[0] ?? '');
  const everywhere = [host, ...named.map(wordsIn), ...called];
  const isViewing = (words: string): boolean =>
    [SEARCHING, SHOWING, EXPORTING, REPORTING, SIGNING_IN].some((each) => each.test(words)) ||
    /^(view|show|list|edit|get|new$|create$|add$|\w+[^s]s$)/.test(words);
  const idFields = given.filter(({ kind }) => kind === 'id');
  const endsInId = isIdSegment(segments.at(-1) ?? '');
  const verb = request.fields.find(({ name }) => name === '_method')?.value ?? method;
  return {
    graphql: graphqlIn(request.fields),
    hasWritingMethod: /^(PUT|PATCH|DELETE)$/i.test(verb),
    names: {
      act: last.some(acts) || says(ACTING, [...address, ...leading]),
      actOnItem:
        says(ACTING_ON_ITEM) ||
        says(
          ACTING_ON_ITEM,
          flags.filter((words) => !/^(start|run|set)\b| /.test(words)),
        ),
      edit:
        says(EDITING) ||
        says(
          EDITING,
          leading.filter((word) => word !== 'new'),
        ),
      configuration: says(CONFIGURING, [...address, ...called]),
      search: says(SEARCHING),
      show: says(SHOWING),
      export: isAsset || says(EXPORTING, [...address, ...called, ...leading]),
      report: says(REPORTING, [...address, ...called]),
      switch: says(SWITCHING, everywhere),
      signIn:
        namesSignIn(url) || says(SIGNING_IN, called) || says(SIGNING_IN_LAST, called) || says(/^refresh token/, called),
      telemetry: says(TELEMETRY, [host, ...last]),
      figures: says(FIGURES, everywhere),
      maybeTelemetry:
        says(TELEMETRY, everywhere) ||
        says(MAYBE_TELEMETRY, everywhere) ||
        fields.some(({ name }) => /preferences\./.test(name)),
    },
    hasUnknownAction: !operations.map(wordsIn).every(isViewing),
    addsItem: says(/^add\b/, address.slice(-1)) && (endsInId || idFields.length > 0),
    isSignInHandshake:
      [...tokens, ...given.map(({ name }) => name)].some((name) => SIGN_IN_HANDSHAKE.test(name)) ||
      ['code', 'state'].every((wanted) => given.some(({ name, value }) => name === wanted && value.length >= 8)),
    fields,
    ids: [...segments.filter(isIdSegment), ...idFields.map(({ value }) => value)],
    selects: idFields.some(({ name }) => /selected|checked|(ids|skus|asins)\b|\[\d*\]$|\.\d+$/i.test(name)),
    ownId: endsInId || idFields.some(({ name }) => /^(ids?|pk|sku|asin)(\[\d*\])?$/i.test(name)),
  };
}
