import type { Field } from '../../contract/actions.ts';
import { deedOf, type Effect, effectOfClicking, effectOfSubmitting, effectOfTyping } from '../../policy/controls.ts';
import { withoutNonces } from '../../policy/requests.ts';
import type { Described, Gesture } from './input.ts';
import type { Petition } from './petition.ts';
import type { Trail } from './trail.ts';

/** What a gesture would do to the control that it reaches. */
export interface Intent {
  effect: Effect;
  asked: Omit<Petition, 'kind'>;
  /** For an edit by typing: what the field may hold afterwards. */
  typed?: string[];
  submitsTo?: string;
}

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
      if (role === 'text') return 'type';
      return role === 'none' || gesture.isCharacter ? undefined : 'click';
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
  if (control.type === 'password') return ['•'.repeat(text.length)];
  // One key adds to the field; a longer text may also replace it.
  return gesture.type === 'text' && gesture.byKey ? [control.value + text] : [text, control.value + text];
}

function effectOf(act: Act, control: Described, trail: Trail): Effect {
  if (act === 'type') return effectOfTyping(control);
  if (act === 'submit') return effectOfSubmitting(control);
  if (act === 'enter') return control.role !== 'none' && effectOfTyping(control) === 'harmless' ? 'harmless' : 'wary';
  // A click on nothing is how a field is left.
  return control.role === 'none' && trail.isEditing ? 'wary' : effectOfClicking(control, trail.isEdited);
}

/** What the control would send: its form, its own text, or whatever the task has typed. */
function valuesBehind({ form, role, name, value }: Described, trail: Trail): Field[] {
  if (form) return withoutNonces(form.fields.map((field) => ({ name: field.name, value: field.value })));
  if (role === 'text') return [{ name, value }];
  return [...trail.typed.values()].map((each) => ({ name: each.name, value: each.values[0] ?? '' }));
}

export function intentOf(gesture: Gesture, control: Described, trail: Trail, holdsSecret: boolean): Intent | undefined {
  const act = actOf(gesture, control);
  if (!act) return undefined;
  const { name, row, dialog, form } = control;
  const label = act === 'submit' ? form?.submitLabel || name : name;
  const signsIn = holdsSecret && !trail.isEdited && !['drastic', 'save'].includes(deedOf(label) ?? '');
  const effect = signsIn ? 'sign-in' : effectOf(act, control, trail);
  const target = form?.action || control.href;
  const inRow = row ? [{ name: 'Row', value: row }] : [];
  if (effect === 'edit') {
    const typed = act === 'type' ? enteredBy(gesture, control) : undefined;
    const value = typed?.[0] ?? (control.role === 'option' ? name : String(control.value !== 'true'));
    return { effect, typed, asked: { summary: `Change "${name}"`, target, values: [...inRow, { name, value }] } };
  }
  const values = [...inRow, ...(dialog ? [{ name: 'Dialog', value: dialog }] : []), ...valuesBehind(control, trail)];
  return {
    effect,
    asked: { summary: `${act === 'click' ? 'Click' : 'Submit'} "${label}"`, target, values },
    submitsTo: act === 'submit' || control.submits ? form?.action.replace(/[?#].*/s, '') : undefined,
  };
}
