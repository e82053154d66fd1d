import type { Field, UploadedFile } from '../../contract/actions.ts';
import { deedOf, type Effect, effectOfClicking, effectOfSubmitting, effectOfTyping } from '../../policy/controls.ts';
import { withoutNonces } from '../../policy/requests.ts';
import { DRASTIC } from '../../policy/words.ts';
import { elementReached } from '../page.ts';
import { CdpError, type Command } from '../protocol.ts';
import type { Session } from '../router.ts';
import type { Station } from '../station.ts';
import type { Tab } from '../tabs.ts';
import { type Described, describe, type Gesture } from './input.ts';
import { type Petition, petition } from './petition.ts';
import { type Cause, COVERS_MS, FOLLOWS_MS, type Trail, trailOf } from './trail.ts';

type Act = 'click' | 'submit' | 'enter' | 'type';

function actOf(gesture: Gesture, { role, type, form }: Described): Act | undefined {
  switch (gesture.type) {
    case 'press':
    case 'release':
      // Opening a dropdown changes nothing yet.
      return type.startsWith('select') ? undefined : 'click';
    case 'enter':
      if (type === 'textarea') return 'type';
      if (role === 'text' || role === 'choice') return form ? 'submit' : 'enter';
      return role === 'none' ? 'enter' : 'click';
    case 'space':
      return role === 'text' ? 'type' : role === 'none' ? undefined : 'click';
    case 'step':
      return role === 'choice' || type === 'number' ? 'type' : undefined;
    case 'text':
      // Outside a field, a key is one of the page's shortcuts.
      return role === 'text' || role === 'choice' ? 'type' : 'enter';
    default:
      return 'type';
  }
}

function enteredBy(gesture: Gesture, control: Described): string[] {
  if (gesture.type === 'set')
    return control.chosen.length
      ? control.chosen.flatMap(({ label, value }) => [label, value])
      : [String(gesture.value)];
  const text = gesture.type === 'text' ? gesture.text : gesture.type === 'space' ? ' ' : '';
  return control.type === 'password' ? ['•'.repeat(text.length)] : [text, control.value + text];
}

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
    const act = actOf(gesture, control);
    if (!act) return;
    const { name, row } = control;
    const effect = this.effectOf(act, control, trail, tab);
    const entered =
      act === 'type'
        ? enteredBy(gesture, control)
        : [control.role === 'option' ? name : String(control.value !== 'true')];
    const typed: Field[] = [...trail.typed.values()].map((each) => ({ name: each.name, value: each.values[0] ?? '' }));
    const own: Field[] = control.role === 'text' ? [{ name, value: control.value }] : typed;
    const held = control.form?.fields.map((field) => ({ name: field.name, value: field.value })) ?? own;
    const values = effect === 'edit' ? [{ name, value: entered[0] ?? '' }] : withoutNonces(held);
    const deed = effect === 'edit' ? 'Change' : act === 'click' ? 'Click' : 'Submit';
    const label = act === 'submit' ? control.form?.submitLabel || name : name;
    if (effect !== 'harmless') session.peer.tenant.highlight = control.box;
    const context = [
      row && { name: 'Row', value: row },
      effect !== 'edit' && control.dialog && { name: 'Dialog', value: control.dialog },
    ];
    const asked = { summary: `${deed} "${label}"`, target: control.form?.action || control.href };
    this.settle(
      effect,
      { ...asked, values: [...context.filter((each) => typeof each === 'object'), ...values] },
      session,
      tab,
    );
    trail.isEditing = effect === 'edit';
    if (act === 'submit' || control.submits) trail.submitted = control.form?.action.replace(/[?#].*/s, '');
    trail.isEdited ||= effect === 'edit';
    const texts = entered.filter(
      (text, index) => text.length > 1 || index > 0 || !control.value || gesture.type === 'set',
    );
    if (effect === 'edit' && act === 'type')
      trail.typed.set(`${name} ${control.hints} ${row}`, { name, values: texts });
  }

  private effectOf(act: Act, control: Described, trail: Trail, tab: Tab): Effect {
    if (act === 'type') return effectOfTyping(control);
    // A click on nothing is how a field is left.
    if (control.role === 'none' && trail.isEditing) return 'wary';
    const typing = act === 'enter' && control.role !== 'none' && effectOfTyping(control);
    const effect =
      act === 'click'
        ? effectOfClicking(control, trail.isEdited)
        : act === 'submit'
          ? effectOfSubmitting(control)
          : typing === 'harmless'
            ? typing
            : 'wary';
    const deed = deedOf(act === 'click' ? control.name : (control.form?.submitLabel ?? ''));
    const submitsSecret =
      this.station.secrets.isInField(tab) && !trail.isEdited && deed !== 'drastic' && deed !== 'save';
    return submitsSecret ? 'sign-in' : effect;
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
