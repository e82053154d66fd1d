import type { Field, SiteRequest } from '../contract/actions.ts';

export interface RawRequest {
  method: string;
  url: URL;
  contentType: string;
  body: string;
  /** Whether parts of the body, such as files, were not given. */
  incomplete: boolean;
}

const MAX_FIELDS = 20_000;
const MAX_DEPTH = 50;
const LONGEST_NONCE_NAME = 300;
const NONCE =
  /(^|\.)(_+|_?t|_?ts|sign|sig|signature|spm|rand(om)?|callback|.*(csrf|xsrf|nonce|authenticity|viewstate|eventvalidation|idempotency).*|(.*[_-])?token|.*[a-z]Token|.*timestamp|(request|trace|correlation|client_?mutation)[_-]?id)$/i;
/** Fields that say which of an endpoint's many operations is meant. */
const OPERATION = /^(\d+\.)?(operationName|operation|op|action|method|cmd|command|api)$/i;
const TELEMETRY =
  /(^|[/._-])(logs?|logging|track(ing)?|metrics?|collect|beacons?|events?|telemetry|analytics|ping|heartbeat|rum|stats?|pixel)([/._-]|$)/i;

export function withoutNonces(fields: Field[]): Field[] {
  return fields.filter(({ name }) => name.length > LONGEST_NONCE_NAME || !NONCE.test(name));
}

function parseJson(text: string): unknown {
  // Numbers are kept as they were written: an id of 19 digits would otherwise become its neighbour.
  const quote = (token: string): string => (token.startsWith('"') ? token : `"${token}"`);
  try {
    // First as it is: the search for strings takes long over one that never ends.
    JSON.parse(text);
    return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, quote));
  } catch {
    return undefined;
  }
}

/** A value that is itself JSON is opened too. */
function* flatten(name: string, value: unknown, depth = 0): Generator<Field> {
  const inner = typeof value === 'string' && /^\s*[[{]/.test(value) ? (parseJson(value) ?? value) : value;
  if (typeof inner !== 'object' || inner === null || depth > MAX_DEPTH) {
    yield { name, value: typeof inner === 'string' ? inner : JSON.stringify(inner) };
    return;
  }
  for (const [key, each] of Object.entries(inner)) yield* flatten(name ? `${name}.${key}` : key, each, depth + 1);
}

function multipartEntries(body: string, boundary: string): [string, string][] {
  return body
    .split(`--${boundary}`)
    .slice(1, -1)
    .map((part) => {
      const split = part.indexOf('\r\n\r\n');
      const head = part.slice(0, split);
      return [
        / name="([^"]*)"/.exec(head)?.[1] ?? '',
        /filename="([^"]*)"/.exec(head)?.[1] ?? part.slice(split + 4, -2),
      ];
    });
}

function bodyEntries({ body, contentType }: RawRequest): [string, string][] {
  const boundary = /boundary="?([^";]+)/i.exec(contentType)?.[1];
  if (boundary) return multipartEntries(body, boundary);
  if (!body) return [];
  return /^[\w.%[\]$:+-]+=/.test(body) ? [...new URLSearchParams(body)] : [['', body]];
}

export function decodeRequest(raw: RawRequest): SiteRequest {
  const { method, url } = raw;
  const all = [...url.searchParams, ...bodyEntries(raw)].flatMap(([name, value]) => [...flatten(name, value)]);
  const fields = withoutNonces(all.slice(0, MAX_FIELDS));
  const named = fields.filter(({ name }) => OPERATION.test(name)).map(({ value }) => value);
  const inQuery = graphqlIn(fields).map((query) => /^\s*(?:query|mutation)\s+(\w+)/.exec(query)?.[1] ?? '');
  const operation = [...new Set([...named, ...inQuery])].filter(Boolean).join('+').replace(/\s/g, '').slice(0, 100);
  const address = url.origin + url.pathname;
  return {
    method,
    url: address,
    endpoint: `${method} ${address}${operation && `#${operation}`}`,
    fields,
    opaque: raw.incomplete || all.length > MAX_FIELDS || raw.body.includes('\ufffd'),
  };
}

function graphqlIn(fields: Field[]): string[] {
  return fields.filter(({ name }) => /^(\d+\.)?query$|^$/.test(name)).map(({ value }) => value);
}

/** Whether the request's own form says that it changes something. */
export function declaresWrite({ method, fields }: SiteRequest): boolean {
  const verb = fields.find(({ name }) => name === '_method')?.value ?? method;
  return (
    /^(PUT|PATCH|DELETE)$/i.test(verb) || graphqlIn(fields).some((query) => /(^|[\n}])[^\S\n]*mutation\b/.test(query))
  );
}

export function isGraphqlQuery(request: SiteRequest): boolean {
  return (
    graphqlIn(request.fields).some((query) => /^\s*(query\b|\{\s*\w+\s*[({}\s])/.test(query)) && !declaresWrite(request)
  );
}

/** Whether its address says so, whatever its method: `/items/7/delete`, `?action=remove`. */
export function namesDeletion({ endpoint }: SiteRequest): boolean {
  return /[/#](delete|remove|destroy)(\.\w+|\/[\d-]*)?$/i.test(endpoint);
}

export function looksLikeTelemetry({ url }: SiteRequest): boolean {
  return TELEMETRY.test(url.replace(/^\w+:\/\//, ''));
}

/** The same for requests that differ only in their values, and in the ids in their path. */
export function shapeOf({ endpoint, fields }: SiteRequest): string {
  return `${endpoint.replace(/\/[\w-]*\d{3}[\w-]*/g, '/')} ${[...new Set(fields.map(({ name }) => name.replace(/\d+/g, '')))].sort().join()}`;
}

function numberIn(text: string): number {
  return /^-?\d{1,15}([.,]\d+)?$/.test(text) ? Number(text.replace(',', '.')) : Number.NaN;
}

/** Whether one of its fields is the text, the same amount (also in cents or micros), or holds a longer text whole. */
export function carries({ fields }: SiteRequest, text: string): boolean {
  const wanted = text.trim();
  if (!wanted) return false;
  const isLong = wanted.length >= 6;
  const amount = numberIn(wanted);
  const amounts = Number.isNaN(amount) ? [] : [amount, Math.round(amount * 100), Math.round(amount * 1e6)];
  return fields.some(
    ({ value }) => value.trim() === wanted || amounts.includes(numberIn(value)) || (isLong && value.includes(wanted)),
  );
}
