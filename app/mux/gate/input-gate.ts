import { basename } from 'node:path';
import { shown } from '../../contract/text.ts';
import { within } from '../../platform/clock.ts';
import { sha256Of } from '../../platform/files.ts';
import { effectOf, isSignIn, namesWrite } from '../../policy/gate/controls.ts';
import { NO_SCENE } from '../../policy/gate/attribution.ts';
import { elementReached, inOwnWorld } from '../pages/page.ts';
import type { Tab } from '../tabs/ownership.ts';
import type { Tabs } from '../tabs/tabs.ts';
import type { TabOwner } from '../tabs/owner.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import { CdpError, type Command, holdsString } from '../wire/protocol.ts';
import type { ClientSession } from '../wire/router.ts';
import { activityOf, type TakenStep } from './activity.ts';
import type { Authorizer, Proposed } from './authorizer.ts';
import { type Described, describe, type Gesture } from './gestures.ts';
import { editOf, stepOf } from './steps.ts';

/** How long a client that reads no notices waits to hear that the request behind its Save was refused. */
const RULING_MS = 250;
/** A page may read, validate or animate before it sends what its Save stands for. */
const LATE_SAVE_MS = 1500;
/** A script that may work the page's controls. Longer ones are the libraries that clients put in every page. */
const WORKS_CONTROLS = /\.(click|submit|requestSubmit|dispatchEvent|execCommand|trigger)\(|\.(value|checked)\s*=[^=]/;
const LONGEST_OWN_SCRIPT = 20_000;

const worksControls = (source: string): boolean => source.length < LONGEST_OWN_SCRIPT && WORKS_CONTROLS.test(source);

export interface InputGateSetup {
  cdp: BrowserCdp;
  tabs: Tabs;
  authorizer: Authorizer;
  assertFree(owner: TabOwner): void;
  holdsSecret(tab: Tab): boolean;
}

/** Waits for a request of a step whose label names a write to be allowed or refused. */
function rulingOn(step: TakenStep, ms: number): Promise<unknown> | undefined {
  if (step.refusal || step.allowed || !namesWrite(step.label)) return undefined;
  return within(ms, new Promise<void>((resolve) => Object.assign(step, { onRuling: resolve })));
}

/** Notes what each of a task's inputs reaches, for the requests that follow. Only edits and uploads are asked about here. */
export class InputGate {
  constructor(private readonly setup: InputGateSetup) {
    const { cdp, tabs } = setup;
    cdp.on('Page.frameNavigated', ({ frame, type }, session) => {
      const tab = tabs.ofSession(session);
      if (!tab) return;
      if (tab.id !== frame.id) activityOf(tab).frameLoaded(tab, frame.loaderId);
      else activityOf(tab).pageLoaded(tab, type === 'BackForwardCacheRestore' ? undefined : frame.loaderId);
    });
  }

  /** Sends the input itself, so as to know when the page has taken it. */
  send(command: Command, gesture: Gesture, session: ClientSession, tab: Tab): Promise<object> {
    const activity = activityOf(tab);
    const { owner } = session.peer;
    const assertWanted = (): void => {
      if (session.pending.get(command.id)?.command !== command) throw new CdpError('Its caller has given up.');
      this.setup.assertFree(owner);
    };
    return activity.input(async () => {
      const isPaired = gesture.type === 'release' && activity.pressedAt === JSON.stringify(gesture.at);
      const control = gesture.type === 'other' || isPaired ? undefined : await this.reached(gesture, session, tab);
      assertWanted();
      if (control) await this.note(gesture, control, owner, tab);
      if (gesture.type === 'press' || gesture.type === 'release')
        activity.pressedAt = gesture.type === 'press' ? JSON.stringify(gesture.at) : undefined;
      const step = isPaired || gesture.type === 'enter' ? activity.steps.at(-1) : undefined;
      const result = await this.setup.cdp.relay(command, session.id);
      if (step && !owner.usesEngine && namesWrite(step.label)) {
        await rulingOn(step, RULING_MS);
        if (step.refusal) throw new CdpError(step.refusal);
      }
      return result;
    });
  }

  /** Call before a script ends or leaves its page, so that a late save is neither lost nor blamed on what follows. */
  awaitLateSave(tab: Tab | undefined): Promise<unknown> | undefined {
    const step = tab && !tab.dialog ? activityOf(tab).steps.at(-1) : undefined;
    if (!step || step.wasAwaited) return undefined;
    step.wasAwaited = true;
    return rulingOn(step, LATE_SAVE_MS);
  }

  /** Call before a client's script is sent to the tab. */
  noteScript({ params }: Command, tab: Tab): void {
    if (holdsString(params, worksControls)) this.noteWithoutControl('Run', tab);
  }

  /** Call before the task loads its page again, or goes back. */
  noteNavigation(tab: Tab): TakenStep {
    return this.noteWithoutControl('Open', tab);
  }

  /** Opens the address itself, so that a refusal is the answer, where the browser would say only that it gave up. */
  async navigate(command: Command, session: ClientSession, tab: Tab): Promise<object> {
    const { owner } = session.peer;
    const lateSave = this.awaitLateSave(tab);
    // Otherwise it is sent at once, and keeps its place among the client's commands.
    if (lateSave) await lateSave;
    const earlier = owner.takeRefusal();
    if (earlier) throw new CdpError(earlier);
    this.setup.assertFree(owner);
    const step = this.noteNavigation(tab);
    const result = await this.setup.cdp.relay(command, session.id);
    if (step.refusal) throw new CdpError(owner.takeRefusal() ?? step.refusal);
    return result;
  }

  answerDialog({ accept, promptText }: Command['params'], tab: Tab): void {
    const activity = activityOf(tab);
    const { type = 'alert', message = '' } = tab.dialog ?? {};
    if (!accept || type === 'alert' || type === 'beforeunload') return;
    const confirmation = message.slice(0, 500);
    activity.prompt();
    if (!activity.steps.length) activity.add({ verb: 'Click', label: 'OK', scene: NO_SCENE, isLooking: false });
    const step = activity.steps.at(-1);
    if (step)
      Object.assign(step, { scene: { ...step.scene, confirmation }, isConfirmed: effectOf(message) !== 'read' });
    if (type === 'prompt' && typeof promptText === 'string')
      activity.edit('prompt', {
        row: null,
        name: confirmation,
        after: promptText,
        spellings: [promptText],
        isData: true,
      });
  }

  /** `copies` are the private ones that the browser is given, which the task can no longer change. */
  async upload(copies: string[], owner: TabOwner, tab: Tab): Promise<void> {
    if (!copies.length) return;
    const files = await Promise.all(
      copies.map(async (path) => ({ name: basename(path), sha256: await sha256Of(path) })),
    );
    const summary = `Upload ${files.map(({ name }) => name).join(', ')}`;
    const identity = [summary, tab.url.replace(/[?#].*/s, '')];
    const key = await this.ask({ kind: 'consequential', summary, values: [], files, identity }, owner, tab);
    const activity = activityOf(tab);
    activity.prompt();
    activity.upload = { files, key };
    activity.add({ verb: 'Change', label: summary, scene: NO_SCENE, isLooking: false, submitsFile: true });
  }

  /** Gives the action's key, or throws its refusal. */
  async ask(proposed: Proposed, owner: TabOwner, tab: Tab | undefined): Promise<string> {
    const { ruling, key } = await this.setup.authorizer.ask(owner, tab, proposed);
    if (ruling !== 'allow') throw new CdpError(shown(ruling.refuse));
    return key;
  }

  private noteWithoutControl(verb: 'Open' | 'Run', tab: Tab): TakenStep {
    const activity = activityOf(tab);
    const step = { verb, label: '', scene: NO_SCENE, isLooking: false };
    activity.prompt();
    activity.isSigningIn = false;
    activity.add(step);
    return step;
  }

  private async reached(gesture: Gesture, session: ClientSession, tab: Tab): Promise<Described> {
    const { cdp, tabs } = this.setup;
    const start = tabs.get(session.targetId)?.info.type === 'iframe' ? (session.targetId ?? tab.id) : tab.id;
    if (gesture.type === 'set') {
      // Each world numbers the fields by itself, so in the client's a field would get another one's earlier value.
      const given = { session: session.id, objectId: gesture.objectId };
      return describe(cdp, await inOwnWorld(cdp, given, tabs.get(start)?.session ?? ''), gesture.value);
    }
    const look = async (): Promise<Described> => {
      const element = await elementReached(cdp, tabs, start, 'at' in gesture ? gesture.at : undefined);
      const control = await describe(cdp, element);
      return {
        ...control,
        box: { ...control.box, x: control.box.x + element.offset.x, y: control.box.y + element.offset.y },
      };
    };
    // The first look fails if the page is replaced meanwhile.
    return look().catch(look);
  }

  private async note(gesture: Gesture, control: Described, owner: TabOwner, tab: Tab): Promise<void> {
    const activity = activityOf(tab);
    activity.see(control);
    const step = stepOf(gesture, control, activity.steps.at(-1));
    const edit = step?.verb === 'Change' ? editOf(gesture, control) : undefined;
    activity.isSigningIn = !activity.isEdited && isSignIn(control, this.setup.holdsSecret(tab));
    if (step && !step.isLooking) owner.noteAction(control.box);
    if (edit?.isData) {
      const { row, name, after } = edit;
      const values = [...(row ? [{ name: 'Row', value: row.text }] : []), { name, value: after }];
      const identity = [tab.url.replace(/[?#].*/s, ''), row?.name, name, after];
      await this.ask({ kind: 'edit', summary: `Change "${name}"`, values, identity }, owner, tab);
    }
    if (edit) activity.edit(edit.id, edit);
    if (step) activity.add(step);
    activity.prompt();
  }
}
