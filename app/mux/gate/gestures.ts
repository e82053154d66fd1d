import { readFileSync } from 'node:fs';
import type { Box } from '../../contract/events.ts';
import { assetPath } from '../../platform/paths.ts';
import type { Control, ListRow } from '../../policy/gate/controls.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import { type Handle, type Point, valueFrom } from '../pages/page.ts';
import type { Shown } from '../../policy/gate/attribution.ts';
import { type Command, isParams } from '../wire/protocol.ts';
import { isOurScript } from '../commands/client-scripts.ts';

const DESCRIBE = readFileSync(assetPath('mux/gate/describe.js'), 'utf8');
const [BACKSPACE, ENTER, DELETE] = [8, 13, 46];
const [PAGE_UP, ARROW_DOWN] = [33, 40];
const CONTROL_OR_META = 2 | 4;

/** What a command does to the page, before anything is known of the element that it reaches. */
export type Gesture =
  | { type: 'press' | 'release'; at: Point }
  /** Enter or Space, which press a button. */
  | { type: 'enter' }
  /** `isCharacter` if it follows its own key, which has pressed the button already. */
  | { type: 'space'; isCharacter: boolean }
  /** An arrow, which changes a dropdown or a slider. */
  | { type: 'step' }
  /** Empty text deletes. */
  | { type: 'text'; text: string }
  /** Our helpers set by script what cannot be typed: a date, or the options of a dropdown. */
  | { type: 'set'; objectId: string; value: unknown }
  /** Any other key, which may be one of the page's shortcuts. */
  | { type: 'key'; key: string }
  /** Moving the mouse, scrolling, or letting a key go. */
  | { type: 'other' };

export interface Described extends Control {
  isInOverlay: boolean;
  /** Whether it says that it opens a menu, a section or a tab. */
  opens: boolean;
  ticked: ListRow[];
  heading: string;
  nearby: string[];
  /** Its own id among `fields`, if it is one. */
  field: string;
  selection: [number, number] | null;
  /** The fields that input has reached in its document, as they now stand. `isUnset` is a dropdown that merely shows its first option. */
  fields: (Shown & { id: string; isUnset: boolean })[];
  /** All the fields of the small form that it submits. */
  given: Shown[];
  /** For an option of a drawn dropdown: what that is called. */
  listName: string;
  chosen: { label: string; value: string }[];
  box: Box;
}

export function describe(cdp: BrowserCdp, element: Handle, picked?: unknown): Promise<Described> {
  return valueFrom(cdp, element, DESCRIBE, picked);
}

function keyGesture({ type, text, key, commands, modifiers, windowsVirtualKeyCode: code }: Command['params']): Gesture {
  const typed = typeof text === 'string' ? text : '';
  if (type === 'keyUp') return { type: 'other' };
  if (code === ENTER || key === 'Enter' || /^[\r\n]/.test(typed)) return { type: 'enter' };
  if (typed === ' ' || key === ' ' || code === 32) return { type: 'space', isCharacter: type === 'char' };
  const isChord = (Number(modifiers) & CONTROL_OR_META) !== 0;
  if (typed && typed !== '\t' && !isChord) return { type: 'text', text: typed };
  const isEditing = /delete|insert|cut|undo|redo|transpose/i.test(JSON.stringify(commands ?? ''));
  const isShortcut = isChord && [88, 89, 90].includes(Number(code));
  if (code === BACKSPACE || code === DELETE || isEditing || isShortcut) return { type: 'text', text: '' };
  if (Number(code) >= PAGE_UP && Number(code) <= ARROW_DOWN) return { type: 'step' };
  return { type: 'key', key: `${isChord ? 'Ctrl+' : ''}${typeof key === 'string' ? key.slice(0, 20) : Number(code)}` };
}

/** Undefined for a command that is not input. */
export function gestureOf(command: Command): Gesture | undefined {
  const { method, params } = command;
  if (method === 'Runtime.callFunctionOn' && Array.isArray(params.arguments)) {
    const [action, element, value] = params.arguments.filter(isParams);
    const sets = (action?.value === 'choose' || action?.value === 'setValue') && isOurScript(command);
    return sets ? { type: 'set', objectId: String(element?.objectId), value: value?.value } : undefined;
  }
  if (!method.startsWith('Input.')) return undefined;
  const [touch] = Array.isArray(params.touchPoints) ? params.touchPoints.filter(isParams) : [];
  const at = { x: Number((touch ?? params).x), y: Number((touch ?? params).y) };
  if (method === 'Input.dispatchKeyEvent') return keyGesture(params);
  if (method === 'Input.insertText' || method === 'Input.imeSetComposition')
    return { type: 'text', text: String(params.text) };
  if (method === 'Input.synthesizeTapGesture' || /^(mousePressed|touchStart|drop)$/.test(String(params.type)))
    return { type: 'press', at };
  return params.type === 'mouseReleased' ? { type: 'release', at } : { type: 'other' };
}
