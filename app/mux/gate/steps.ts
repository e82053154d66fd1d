// What a gesture amounts to, given the control that it reaches.
import { holdsData } from '../../policy/gate/controls.ts';
import type { Edit } from '../../policy/gate/attribution.ts';
import type { TakenStep } from './activity.ts';
import type { Described, Gesture } from './gestures.ts';

type Verb = TakenStep['verb'];

/** Undefined for a gesture that only moves the focus or opens a dropdown. */
function verbOf(gesture: Gesture, { role, type, submits }: Described): Verb | undefined {
  const isField = role === 'text' || role === 'choice';
  const clicked = role === 'choice' || role === 'option' ? 'Change' : 'Click';
  switch (gesture.type) {
    case 'press':
    case 'release':
      return role === 'text' || type.startsWith('select') ? undefined : clicked;
    case 'enter':
      if (type === 'textarea') return 'Change';
      if (isField) return 'Submit';
      return role === 'none' && !submits ? 'Press' : clicked;
    case 'space':
      if (role === 'text') return 'Change';
      if (gesture.isCharacter) return undefined;
      return role === 'none' ? 'Press' : clicked;
    case 'step':
      return role === 'choice' || type === 'number' ? 'Change' : role === 'text' ? undefined : 'Press';
    case 'text':
      // Outside a field, a key is one of the page's shortcuts.
      return isField ? 'Change' : 'Press';
    case 'key':
      return /^(Tab|Shift|Control|Meta|Alt|Ctrl\+(a|Control|Meta))$/i.test(gesture.key) ? undefined : 'Press';
    default:
      return 'Change';
  }
}

function keyOf(gesture: Gesture): string {
  if (gesture.type === 'key') return gesture.key;
  return gesture.type === 'text'
    ? gesture.text.slice(0, 20) || 'Delete'
    : gesture.type === 'enter'
      ? 'Enter'
      : gesture.type;
}

/** `previous` is the step before, which may have opened the menu or the dialog that this one is in. */
export function stepOf(gesture: Gesture, control: Described, previous: TakenStep | undefined): TakenStep | undefined {
  const verb = verbOf(gesture, control);
  if (!verb) return undefined;
  const { name, form, ticked, heading, dialog, nearby } = control;
  const isInField = control.role === 'text' || control.role === 'choice';
  const opener = control.isInOverlay ? previous?.scene : undefined;
  const row = control.row ?? opener?.row ?? null;
  const submits = verb === 'Submit' || control.submits;
  const label = verb === 'Submit' ? form?.submitLabel || name : verb === 'Press' ? keyOf(gesture) : name;
  return {
    verb,
    label,
    scene: {
      row,
      ticked,
      given: control.given,
      heading,
      confirmation: dialog,
      nearby: [row?.text ?? '', ...(opener?.nearby ?? []), ...nearby],
    },
    isLooking:
      isInField || verb === 'Change'
        ? !holdsData(control) && !submits
        : control.opens || (verb === 'Click' && control.role === 'none'),
    isInOverlay: control.isInOverlay,
    submitsTo: submits ? form?.action.replace(/[?#].*/s, '') : undefined,
    submitsFile: form?.fields.some(({ type }) => type === 'file'),
  };
}

/** What the field will hold. Where the page gives no selection, as in a rich editor, a longer text may replace all or add to it. */
function valuesAfter(gesture: Gesture, { role, name, value, selection, chosen, type }: Described): string[] {
  if (gesture.type === 'set')
    return chosen.length
      ? [chosen.map(({ label }) => label).join(), ...chosen.map((each) => each.value)]
      : [String(gesture.value)];
  if (role === 'option') return [name];
  if (gesture.type === 'step') return [value];
  if (role === 'choice' && !type.startsWith('select')) return [String(type === 'radio' || value !== 'true')];
  const text = gesture.type === 'text' ? gesture.text : gesture.type === 'space' ? ' ' : '\n';
  if (type === 'password') return ['•'.repeat(text.length)];
  if (selection) return [value.slice(0, selection[0]) + text + value.slice(selection[1])];
  return text.length === 1 ? [value + text, text] : [text, value + text];
}

/** For a step that changes a field. Undefined where it only ticks a row. */
export function editOf(
  gesture: Gesture,
  control: Described,
): (Omit<Edit, 'before' | 'wasUnset' | 'isShown'> & { id: string }) | undefined {
  if (control.ticksRow) return undefined;
  const values = valuesAfter(gesture, control);
  const isOption = control.role === 'option';
  return {
    id: isOption ? `option ${control.listName}` : control.field,
    row: control.row,
    name: isOption ? control.listName : control.name,
    after: values[0] ?? '',
    spellings: values.filter((text) => !/^(true|false|•*)$/.test(text)),
    isData: holdsData(control),
  };
}
