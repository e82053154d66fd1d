import type { UploadedFile } from '../../contract/actions.ts';
import { deedOf, type Effect } from '../../policy/controls.ts';
import { DRASTIC } from '../../policy/words.ts';
import { elementReached } from '../pages/page.ts';
import { CdpError, type Command } from '../wire/protocol.ts';
import type { Session } from '../wire/router.ts';
import type { Station } from '../station.ts';
import type { Tab } from '../tabs/ownership.ts';
import { type Described, describe, type Gesture } from './input.ts';
import { intentOf } from './intent.ts';
import { type Petition, petition } from './petition.ts';
import { type Cause, COVERS_MS, FOLLOWS_MS, trailOf } from './trail.ts';

/** Judges a task's input before it reaches the page, by what it would reach. */
export class InputGate {
  constructor(private readonly station: Station) {
    const { link, tabs } = station;
    link.on('Page.javascriptDialogOpening', (_, session) => {
      const tab = tabs.ofSession(session);
      if (tab) trailOf(tab).dialogCause = trailOf(tab).causeAt(Date.now());
    });
    link.on('Page.frameNavigated', ({ frame }, session) => {
      const tab = tabs.ofSession(session);
      if (tab?.id === frame.id) trailOf(tab).documentChanged();
    });
  }

  /** Sends the input itself, so as to know when the page has taken it. */
  send(command: Command, gesture: Gesture, session: Session, tab: Tab): Promise<object> {
    const trail = trailOf(tab);
    const sent = trail.queue.then(async () => {
      const assertWanted = (): void => {
        if (session.pending.get(command.id)?.command !== command) throw new CdpError('Its caller has given up.');
        this.station.assertFree(session.peer.tenant);
      };
      const isPaired = gesture.type === 'release' && trail.pressedAt === JSON.stringify(gesture.at);
      const control = gesture.type === 'other' || isPaired ? undefined : await this.reached(gesture, session, tab);
      assertWanted();
      if (control) this.judge(gesture, control, session, tab);
      if (gesture.type === 'press' || gesture.type === 'release')
        trail.pressedAt = gesture.type === 'press' ? JSON.stringify(gesture.at) : undefined;
      const keepsCause = control || isPaired || command.params.windowsVirtualKeyCode === 9;
      return this.during(keepsCause ? trail.cause : undefined, this.station.link.relay(command, session.id));
    });
    trail.queue = sent.catch(() => {});
    return sent;
  }

  answerDialog({ accept, promptText }: Command['params'], session: Session, tab: Tab): void {
    const trail = trailOf(tab);
    const { type = 'alert', message = '' } = tab.dialog ?? {};
    const cause = trail.dialogCause;
    if (!accept || type === 'alert' || type === 'beforeunload') return;
    if (cause?.kind === 'covered' || cause?.kind === 'deferred') {
      trail.cause = Object.assign(cause, { until: Date.now() + COVERS_MS });
      return;
    }
    const effect = DRASTIC.test(message) ? 'drastic' : deedOf(message) === 'read' ? 'harmless' : 'edit';
    const values = typeof promptText === 'string' ? [{ name: 'Answer', value: promptText }] : [];
    this.settle(effect, { summary: `Accept "${message.slice(0, 200)}"`, values }, session, tab);
    if (values[0]) trail.typed.set('dialog', { name: 'Answer', values: [values[0].value] });
    void this.during(trail.cause, Promise.resolve());
  }

  upload(files: UploadedFile[], session: Session, tab: Tab): void {
    if (!files.length) return;
    const trail = trailOf(tab);
    this.settle(
      'drastic',
      { summary: `Upload ${files.map(({ name }) => name).join(', ')}`, values: [], files },
      session,
      tab,
    );
    trail.files = files;
    trail.isEdited = true;
    void this.during(trail.cause, Promise.resolve());
  }

  /** Going back to the answer to a form, or loading it again, sends the form again. */
  replay(tab: Tab): void {
    trailOf(tab).cause = { kind: 'replay', until: Date.now() + FOLLOWS_MS };
  }

  /** For what changes the browser and not a page. */
  ask(asked: Petition, session: Session): void {
    const { ruling } = petition(this.station, session.peer.tenant, session.tab, asked);
    if (typeof ruling === 'object') throw new CdpError(ruling.refuse);
  }

  private async reached(gesture: Gesture, session: Session, tab: Tab): Promise<Described> {
    const { link, tabs } = this.station;
    if (gesture.type === 'set')
      return describe(link, { session: session.id, objectId: gesture.objectId }, gesture.value);
    const start = tabs.get(session.targetId)?.info.type === 'iframe' ? (session.targetId ?? tab.id) : tab.id;
    const look = async (): Promise<Described> => {
      const element = await elementReached(link, tabs, start, 'at' in gesture ? gesture.at : undefined);
      const control = await describe(link, element);
      return {
        ...control,
        box: { ...control.box, x: control.box.x + element.offset.x, y: control.box.y + element.offset.y },
      };
    };
    // The first look fails if the page is replaced meanwhile.
    return look().catch(look);
  }

  private judge(gesture: Gesture, control: Described, session: Session, tab: Tab): void {
    const trail = trailOf(tab);
    const intent = intentOf(gesture, control, trail, this.station.secrets.isInField(tab));
    if (!intent) return;
    const { effect, asked, typed, submitsTo } = intent;
    if (effect !== 'harmless') session.peer.tenant.highlight = control.box;
    this.settle(effect, asked, session, tab);
    trail.isEditing = effect === 'edit';
    trail.isEdited ||= effect === 'edit';
    trail.submitted = submitsTo ?? trail.submitted;
    if (typed)
      trail.typed.set(`${control.name} ${control.hints} ${control.row}`, { name: control.name, values: typed });
  }

  /** Asks where the effect needs it, and notes what the requests that follow are to be taken for. */
  private settle(effect: Effect, asked: Omit<Petition, 'kind'>, session: Session, tab: Tab): void {
    const trail = trailOf(tab);
    const until = Number.POSITIVE_INFINITY;
    if (effect === 'harmless' || effect === 'sign-in' || effect === 'wary') {
      trail.cause = { kind: effect, until };
      return;
    }
    const kind = effect === 'edit' ? 'edit' : 'consequential';
    const { ruling, key } = petition(this.station, session.peer.tenant, tab, {
      ...asked,
      kind,
      canDefer: effect === 'save',
    });
    if (typeof ruling === 'object') throw new CdpError(ruling.refuse);
    trail.cause = { kind: kind === 'edit' ? 'wary' : ruling === 'defer' ? 'deferred' : 'covered', key, until };
  }

  private async during<T>(cause: Cause | undefined, work: Promise<T>): Promise<T> {
    if (!cause) return work;
    cause.until = Number.POSITIVE_INFINITY;
    const lasts = cause.kind === 'covered' || cause.kind === 'deferred' ? COVERS_MS : FOLLOWS_MS;
    return work.finally(() => Object.assign(cause, { until: Date.now() + lasts }));
  }
}
