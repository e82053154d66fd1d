import { hash } from 'node:crypto';
import type { Protocol } from 'devtools-protocol';
import type { SiteRequest } from '../../contract/actions.ts';
import { shown } from '../../contract/text.ts';
import { attribute, completes } from '../../policy/gate/attribution.ts';
import { type Circumstances, judge, type Verdict } from '../../policy/gate/judgement.ts';
import { anyItemAt, confirms, operationOf, ruleOn, steadyFields } from '../../policy/gate/sameness.ts';
import { carries, decodeRequest, tokensIn } from '../../policy/requests.ts';
import { say } from '../messages.ts';
import type { StoreRules } from '../rules.ts';
import { gatedOwnerOf, type Tab } from '../tabs/ownership.ts';
import type { Tabs } from '../tabs/tabs.ts';
import type { ScriptReach } from '../tabs/script-reach.ts';
import type { TabOwner } from '../tabs/owner.ts';
import { activityOf, type TabActivity } from './activity.ts';
import type { Authorizer } from './authorizer.ts';
import type { Authorship } from './authorship.ts';
import { tabBehindWorker } from './workers.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;
type Carrier = Circumstances['carrier'];
type Sending = Pick<Circumstances, 'carrier' | 'author' | 'isParting'>;

/** How long after an allowed request the next one of the same step is still part of its action. */
const COMPLETES_MS = 15_000;
const MAX_OPERATIONS = 2000;

export interface RequestGateSetup {
  tabs: Tabs;
  scriptReach: ScriptReach;
  authorship: Authorship;
  authorizer: Authorizer;
  rules(): StoreRules;
}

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

function carrierOf({ resourceType, frameId }: Paused, tab: Tab): Carrier {
  if (resourceType === 'Document') return frameId === tab.id ? 'page' : 'frame';
  if (resourceType === 'Ping' || resourceType === 'CSPViolationReport') return 'beacon';
  return /^(XHR|Fetch|EventSource|Other)$/.test(resourceType) ? 'data' : 'resource';
}

function remember(set: Set<string>, text: string): void {
  set.add(hash('sha1', text));
  if (set.size > MAX_OPERATIONS) set.delete(set.values().next().value ?? '');
}

/** Judges what a task's tabs send. A request is passed or failed, and never left paused for a person. */
export class RequestGate {
  /** The operations that this browser's pages have made unprompted, and the endpoints that have been held as writes. */
  private readonly familiar = new Set<string>();
  private readonly held = new Set<string>();

  constructor(private readonly setup: RequestGateSetup) {}

  /** Whether the request may leave. */
  admits(event: Paused, url: URL, tab: Tab | undefined): boolean | Promise<boolean> {
    if (event.request.method === 'OPTIONS' || (tab && !gatedOwnerOf(tab))) return true;
    if (!tab) {
      const origin = this.setup.tabs.originOfWorker(event.frameId);
      if (!origin || event.redirectedRequestId) return true;
      return this.admitsUnreported(decode(event, url), tabBehindWorker(this.setup.tabs, origin), 'data', false);
    }
    const carrier = carrierOf(event, tab);
    if (event.redirectedRequestId) {
      if (carrier === 'page') activityOf(tab).expectLanding(undefined);
      return true;
    }
    const request = decode(event, url);
    // Most requests read whoever made them, and need not wait for the page to say who did.
    if (this.verdictOn(request, tab, { carrier, author: 'script', isParting: false }).is === 'read') {
      if (carrier === 'page') activityOf(tab).isLeaving = true;
      return true;
    }
    return Promise.resolve(this.authorOf(event, request, tab)).then((author) => {
      const activity = activityOf(tab);
      const isFromOldPage = author === 'prompted' && activity.isUnprompted(tab);
      // A page that has gone makes no report.
      const isParting =
        carrier === 'beacon'
          ? !author || isFromOldPage || (author === 'prompted' && activity.isLeaving)
          : carrier === 'data' && isFromOldPage;
      return this.admitsFrom(request, tab, { carrier, author: author ?? 'script', isParting });
    });
  }

  /** For what comes with no report of its author. With no tab there is nobody to ask, so only a read passes. */
  admitsUnreported(
    request: SiteRequest,
    tab: Tab | undefined,
    carrier: Carrier,
    isScripts: boolean,
  ): boolean | Promise<boolean> {
    if (!tab) return this.verdictOn(request, tab, { carrier, author: 'prompted', isParting: false }).is === 'read';
    const author = isScripts ? 'script' : activityOf(tab).isUnprompted(tab) ? 'unprompted' : 'prompted';
    return this.admitsFrom(request, tab, { carrier, author, isParting: false });
  }

  private authorOf(event: Paused, request: SiteRequest, tab: Tab): ReturnType<Authorship['authorOf']> {
    const { scriptReach, authorship } = this.setup;
    if (scriptReach.isForged(tab)) return 'script';
    if (event.resourceType !== 'Document' || request.method === 'GET') return authorship.authorOf(event.networkId);
    // A form that a script submits is sent later, with no stack.
    const isByHand = activityOf(tab).steps.at(-1)?.submitsTo === request.url;
    return isByHand || scriptReach.isUntouched(tab) ? 'prompted' : 'script';
  }

  private verdictOn(request: SiteRequest, tab: Tab | undefined, sending: Sending): Verdict {
    const activity = tab && activityOf(tab);
    const step = activity?.steps.at(-1);
    const knows = (set: Set<string>, text: () => string): boolean => set.size > 0 && set.has(hash('sha1', text()));
    return judge(request, {
      rule: ruleOn(request, this.setup.rules().sitesAt(new URL(request.url))),
      ...sending,
      isScripted: tab !== undefined && !this.setup.scriptReach.isUntouched(tab),
      isFamiliar: knows(this.familiar, () => operationOf(request, Date.now())),
      wasHeld: knows(this.held, () => anyItemAt(request)),
      // Once a step has had its write, what the page loads next is no longer suspect for its label.
      control:
        step && !step.allowed && !step.refusal
          ? { label: step.label, isInRow: step.scene.row !== null, isConfirmed: step.isConfirmed === true }
          : undefined,
      entered: activity?.entered(sending.author === 'unprompted' || sending.isParting) ?? [],
      isSigningIn: activity?.isSigningIn ?? false,
      ambientTokens: tokensIn(tab?.url ?? ''),
    });
  }

  private async admitsFrom(request: SiteRequest, tab: Tab, sending: Sending): Promise<boolean> {
    const { carrier, author } = sending;
    const owner = gatedOwnerOf(tab);
    if (!owner) return true;
    const verdict = this.verdictOn(request, tab, sending);
    switch (verdict.is) {
      case 'read':
        if (verdict.by === 'unprompted') remember(this.familiar, operationOf(request, Date.now()));
        return true;
      case 'telemetry':
        return false;
      case 'maybe-telemetry':
        owner.notice('info', say.telemetry({ request: this.setup.rules().redact(anyItemAt(request)) }));
        return false;
      default:
        remember(this.held, anyItemAt(request));
        // One at a time, so that each of a step's requests knows what became of those before it.
        return activityOf(tab).writes(() =>
          this.ask(request, owner, tab, {
            carrier,
            scripted: author === 'script',
            mayOnlyRead: verdict.is === 'unknown',
          }),
        );
    }
  }

  private async ask(
    request: SiteRequest,
    owner: TabOwner,
    tab: Tab,
    { carrier, scripted, mayOnlyRead }: { carrier: Carrier; scripted: boolean; mayOnlyRead: boolean },
  ): Promise<boolean> {
    const activity = activityOf(tab);
    const { edits, upload } = activity;
    const latest = activity.steps.at(-1);
    const pending = activity.steps.filter((step) => step === latest || (!step.allowed && !step.refusal));
    const attributed = attribute(request, scripted ? [] : pending, edits);
    const follows = scripted ? undefined : this.actionCompletedBy(request, activity);
    const { ruling, key } = await this.setup.authorizer.ask(owner, tab, {
      kind: 'consequential',
      summary: attributed.summary,
      deed: attributed.deed,
      values: request.fields,
      files: upload?.files,
      request,
      scripted,
      mayOnlyRead,
      follows: follows ?? null,
      afterRefusal: !scripted && latest?.refusal !== undefined && attributed.step === latest,
      identity: [request.endpoint, steadyFields(request, Date.now()), attributed.identity],
    });
    const step = attributed.step && activity.steps.find((each) => each === attributed.step);
    if (ruling !== 'allow') {
      if (ruling.isQuiet) return false;
      if (!step?.refusal) owner.refuse(shown(ruling.refuse));
      if (step) step.refusal ??= shown(ruling.refuse);
      step?.onRuling?.();
      return false;
    }
    activity.markSent(attributed.edits);
    if (carrier === 'page') activity.expectLanding(follows ? undefined : { key, request });
    activity.isLeaving ||= carrier === 'page';
    if (upload && follows === upload.key && latest?.verb !== 'Change') upload.key = undefined;
    if (step) {
      const requests = [...(step.allowed?.requests ?? []), request];
      const marks = [...attributed.marks, ...tab.url.split(/[^\w-]+/)];
      step.allowed = { key: follows ?? key, deed: attributed.deed, marks, ...step.allowed, requests, at: Date.now() };
      step.onRuling?.();
    }
    return true;
  }

  /** The key of the allowed action whose approval covers this request too, if there is one. */
  private actionCompletedBy(request: SiteRequest, { steps, edits, upload, landing }: TabActivity): string | undefined {
    const step = steps.at(-1);
    const isEdited = edits.some(({ isData }) => isData);
    if (step?.allowed) {
      // A click that led to a menu or a dialog has shown what it was for, and an edit is known by its value.
      const unexplained = steps
        .slice(0, -1)
        .filter((each, at) => !steps[at + 1]?.isInOverlay && !each.isLooking && !each.allowed && !each.refusal)
        .filter(({ verb, scene }) => verb !== 'Open' && (verb !== 'Change' || scene.row !== null));
      const isSoon = Date.now() - step.allowed.at < COMPLETES_MS;
      return isSoon && completes(request, step.allowed, unexplained, edits) ? step.allowed.key : undefined;
    }
    if (isEdited) return undefined;
    if (upload?.key && (step?.submitsFile || upload.files.some(({ name }) => carries(request, name))))
      return upload.key;
    return landing && confirms(landing.request, request) ? landing.key : undefined;
  }
}
