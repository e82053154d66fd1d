import type { Protocol } from 'devtools-protocol';
import { say } from '../messages.ts';
import type { BrowserCommands, Handler } from './browser-commands.ts';
import type { ExtensionsSetup } from './extensions.ts';
import { gestureOf } from '../gate/gestures.ts';
import { CdpError, type Command, holdsString } from '../wire/protocol.ts';
import type { Outcome, CommandRules, ClientSession } from '../wire/router.ts';
import { COOKIE_READS, REVEALING_EVENTS, screen } from './screening.ts';
import type { Files } from '../files/files.ts';
import type { InputGate } from '../gate/input-gate.ts';
import type { RequestGuard } from '../gate/request-guard.ts';
import type { Pictures } from '../pages/pictures.ts';
import type { ScriptRemoval } from '../secrets/script-removal.ts';
import type { Tabs } from '../tabs/tabs.ts';
import type { TargetView } from '../tabs/target-view.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import { COOKIE_CHANGES, cookiesIn } from './cookie-changes.ts';
import { HOUSEKEEPING, objectionTo, staysInTab } from './tab-commands.ts';
import type { Tab } from '../tabs/ownership.ts';
import { isLasting, isScript } from './client-scripts.ts';

const hasPlaceholder = (text: string): boolean => /(<|%3C)secret(:|%3A)/i.test(text);

export interface DispatcherSetup extends Pick<ExtensionsSetup, 'secrets' | 'rules' | 'assertFree'> {
  cdp: BrowserCdp;
  tabs: Tabs;
  view: TargetView;
  files: Files;
  guard: RequestGuard;
  inputs: InputGate;
  pictures: Pictures;
  scriptRemoval: ScriptRemoval;
  browserCommands: BrowserCommands;
  extensions: Map<string, Handler>;
  /** Called before a command that could run the client's own code is sent. */
  noteScript(command: Command, session: ClientSession, tab: Tab): void;
}

/** Puts each command before the rule that governs it. Every check of a client passes through here. */
export class Dispatcher implements CommandRules {
  constructor(private readonly setup: DispatcherSetup) {}

  handle(command: Command, session: ClientSession): Outcome {
    const { method, params } = command;
    const { owner } = session.peer;
    if (owner.ended) throw new CdpError('This task has ended.');
    const extension = this.setup.extensions.get(method);
    if (extension) return extension(params, session);
    if (!HOUSEKEEPING.has(method)) {
      this.setup.assertFree(owner);
      const refusal = owner.takeRefusal();
      if (refusal) throw new CdpError(refusal);
    }
    const cookieChange = COOKIE_CHANGES.get(method);
    // Only `Storage` can name a context of the client's own. Other commands ignore the parameter.
    if (!cookieChange || (method.startsWith('Storage.') && params.browserContextId !== undefined))
      return this.route(command, session);
    const values = cookiesIn(params);
    return this.setup.inputs
      .ask({ ...cookieChange, values, identity: [cookieChange.summary, values] }, owner, session.tab)
      .then(() => this.route(command, session));
  }

  private route(command: Command, session: ClientSession): Outcome {
    const { method, params } = command;
    const { owner } = session.peer;
    if (holdsString(params, hasPlaceholder)) {
      throw new CdpError(
        '<secret:name> only stands for a secret. To enter one, click its field and call type_secret(name).',
      );
    }
    if (COOKIE_READS.has(method) && !owner.mayReadCookies()) owner.notice('blocked', say.cookiesHidden());
    if (method === 'Runtime.runIfWaitingForDebugger') {
      this.setup.view.resumed(session);
      if (!session.tab) return {};
    }
    if (method.endsWith('.setDownloadBehavior')) return this.setup.files.listen(params, session);
    if (method === 'Browser.cancelDownload') return this.setup.files.cancel(params, session);
    const { tab } = session;
    if (tab?.owner === owner && method === 'Page.bringToFront') return {};
    if (tab?.owner === owner && staysInTab(method)) {
      const checked = HOUSEKEEPING.has(method) ? undefined : this.setup.secrets.check(command, tab);
      return checked ? checked.then(() => this.inTab(command, session, tab)) : this.inTab(command, session, tab);
    }
    const handler = this.setup.browserCommands.handlerOf(command);
    if (handler) return handler(params, session);
    throw new CdpError(
      `shopmux does not allow ${method.slice(0, 100)} here: a task may only work in its own tabs.`,
      -32601,
    );
  }

  screen(message: Buffer, subject: string, { peer: { owner }, tab }: ClientSession): Buffer | undefined {
    if (owner.controller && REVEALING_EVENTS.has(subject)) return undefined;
    const { secrets, redact } = this.setup.rules();
    return screen(message, subject, {
      hidesCookies: !owner.seesCookies,
      hidesBodies: owner.controller !== undefined || (tab !== undefined && this.setup.secrets.isExposed(tab)),
      redact: secrets.length ? redact : undefined,
    });
  }

  admit(event: Protocol.Target.AttachedToTargetEvent, parent: ClientSession): ReturnType<CommandRules['admit']> {
    return this.setup.view.admit(event, parent);
  }

  ended(session: ClientSession): void {
    for (const part of [this.setup.view, this.setup.files, this.setup.browserCommands]) part.ended(session);
  }

  private inTab(command: Command, session: ClientSession, tab: Tab): Outcome {
    const { method, params } = command;
    const { cdp, inputs } = this.setup;
    const { owner } = session.peer;
    const objection = objectionTo(method, params);
    if (objection) throw new CdpError(objection);
    if (method !== 'Network.disable') this.setup.tabs.use(tab);
    if (!HOUSEKEEPING.has(method)) owner.noteAction();
    if (isScript(command)) this.setup.noteScript(command, session, tab);
    const gesture = gestureOf(command);
    if (gesture) return inputs.send(command, gesture, session, tab);
    switch (method) {
      case 'Page.handleJavaScriptDialog':
        inputs.answerDialog(params, tab);
        // Only a session that saw the dialog open can answer it, and the client's may be newer.
        return cdp.relay(command, tab.session);
      case 'Page.reload':
      case 'Page.navigateToHistoryEntry':
        inputs.noteNavigation(tab);
        return undefined;
      case 'Page.addScriptToEvaluateOnNewDocument':
        return isLasting(command) ? this.setup.scriptRemoval.addHook(command, session) : undefined;
      case 'Page.close':
        return this.setup.tabs.close(tab).then(() => ({}));
      case 'Page.navigate':
        this.setup.guard.checkPage(params.url, owner);
        this.setup.guard.steer(tab, typeof params.frameId === 'string' ? params.frameId : (session.targetId ?? tab.id));
        return inputs.navigate(command, session, tab);
      case 'DOM.setFileInputFiles':
        return this.setup.files.stageUpload(params, owner, session.id, (copies) => inputs.upload(copies, owner, tab));
      case 'Network.getRequestPostData':
        if (owner.wasControlled)
          throw new CdpError('A person has typed in this task’s tabs, so request bodies are hidden.');
        return undefined;
      case 'Page.captureScreenshot':
      case 'Page.printToPDF':
        return this.setup.pictures.mask(tab);
      default:
        return undefined;
    }
  }
}
