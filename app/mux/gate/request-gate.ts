import type { Protocol } from 'devtools-protocol';
import type { SiteRequest } from '../../contract/actions.ts';
import {
  carries,
  declaresWrite,
  decodeRequest,
  isGraphqlQuery,
  looksLikeTelemetry,
  namesDeletion,
  shapeOf,
} from '../../policy/requests.ts';
import type { Station } from '../station.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { Tenant } from '../tenant.ts';
import { type Petition, petition } from './petition.ts';
import { type Cause, FOLLOWS_MS, type Trail, trailOf } from './trail.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;

/** A value this short turns up by chance, so it counts only just after an input. */
const SHORT = 3;

function decode({ request }: Paused, url: URL): SiteRequest {
  const parts = request.postDataEntries ?? [];
  return decodeRequest({
    method: request.method,
    url,
    contentType: Object.entries(request.headers).find(([name]) => name.toLowerCase() === 'content-type')?.[1] ?? '',
    body: Buffer.concat(parts.map(({ bytes = '' }) => Buffer.from(bytes, 'base64'))).toString(),
    incomplete: request.hasPostData === true && (!parts.length || parts.some(({ bytes }) => bytes === undefined)),
  });
}

/** Undefined where a person is at work. */
function gatedOwnerOf({ owner }: Tab): Tenant | undefined {
  return owner?.isPerson || owner?.controller ? undefined : owner;
}

/** Judges what a task's tabs send. A request is passed or failed, and never left paused for a person. */
export class RequestGate {
  constructor(private readonly station: Station) {}

  /** Whether the request may leave. */
  admits(event: Paused, url: URL, tab: Tab): boolean | Promise<boolean> {
    const tenant = gatedOwnerOf(tab);
    if (!tenant || event.redirectedRequestId) return true;
    const trail = trailOf(tab);
    const now = Date.now();
    const cause = trail.causeAt(now);
    const isGet = /^(GET|HEAD|OPTIONS)$/.test(event.request.method);
    const request = decode(event, url);
    const listed = this.station.rules().listed(request, url);
    if (listed === 'read') return true;
    const isNamedWrite = listed === 'write' || namesDeletion(request);
    const isTyped = this.carriesTyped(request, trail, cause);
    if (isGet && !isNamedWrite && !(cause && isTyped)) return true;

    const afterScript = now - trail.scriptAt < FOLLOWS_MS;
    const declares =
      declaresWrite(request) && (cause !== undefined || afterScript) && !trail.isFamiliar(shapeOf(request));
    const isFormPost = event.resourceType === 'Document' && !isGet;
    const isWrite = isNamedWrite || isTyped || declares || (isFormPost && cause?.kind === 'replay');
    const judge = (isClients: boolean | undefined): boolean => {
      // A beacon that a script has set off is dropped, which nobody needs to be asked about.
      if (isClients && !isWrite && event.resourceType === 'Ping' && looksLikeTelemetry(request)) return false;
      if (isClients) return this.ask(request, tenant, tab, { scripted: true });
      // With no word of its author it fails, and is worth a card only if it is plainly a write.
      if (isClients === undefined && cause?.kind !== 'covered') return isWrite && this.ask(request, tenant, tab);
      const looksHarmless = event.resourceType === 'Ping' || looksLikeTelemetry(request) || isGraphqlQuery(request);
      return this.judgePages(request, { isWrite, looksHarmless }, cause, tenant, tab);
    };
    const { touches, authorship } = this.station;
    if (touches.isUntouched(tab) && (isFormPost || !touches.hasJustLeft(tab))) return judge(false);
    // A form that a script submits is sent later, with no stack.
    if (touches.isForged(tab) || (isFormPost && trail.submitted !== request.url && cause?.kind !== 'covered'))
      return judge(true);
    if (isFormPost) return judge(false);
    const isClients = authorship.isClients(event.networkId);
    return isClients instanceof Promise ? isClients.then(judge) : judge(isClients);
  }

  /** For what is known to come from the task's own script. */
  admitsScripted(request: SiteRequest, url: URL, tab: Tab): boolean {
    const tenant = gatedOwnerOf(tab);
    if (!tenant || this.station.rules().listed(request, url) === 'read') return true;
    return this.ask(request, tenant, tab, { scripted: true });
  }

  private carriesTyped(request: SiteRequest, trail: Trail, cause: Cause | undefined): boolean {
    const countsShort = cause !== undefined && !trail.isFamiliar(shapeOf(request));
    const texts = [...trail.typed.values()].flatMap(({ values }) => values);
    return texts.some((text) => (countsShort || text.length >= SHORT) && carries(request, text));
  }

  private judgePages(
    request: SiteRequest,
    { isWrite, looksHarmless }: { isWrite: boolean; looksHarmless: boolean },
    cause: Cause | undefined,
    tenant: Tenant,
    tab: Tab,
  ): boolean {
    const trail = trailOf(tab);
    const shape = shapeOf(request);
    if (cause?.kind === 'sign-in' && !trail.isEdited) return true;
    const mayHaveSaved = cause !== undefined && cause.kind !== 'harmless' && cause.kind !== 'replay';
    if (isWrite || (mayHaveSaved && !trail.isFamiliar(shape) && !looksHarmless)) {
      return this.ask(request, tenant, tab, { follows: cause?.kind === 'covered' ? (cause.key ?? null) : null });
    }
    if (!mayHaveSaved) trail.learn(shape);
    return true;
  }

  private ask(
    request: SiteRequest,
    tenant: Tenant,
    tab: Tab,
    origin: Pick<Petition, 'follows' | 'scripted'> = {},
  ): boolean {
    const summary = `Send ${request.endpoint}`;
    const asked = {
      kind: 'consequential',
      summary,
      values: request.fields,
      request,
      ...origin,
    } as const;
    const { ruling } = petition(this.station, tenant, tab, asked);
    if (typeof ruling === 'object') {
      tenant.refuse(ruling.refuse);
      return false;
    }
    const { typed } = trailOf(tab);
    for (const [field, { values }] of typed) if (values.some((text) => carries(request, text))) typed.delete(field);
    return true;
  }
}
