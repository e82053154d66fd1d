import type { KeyboardEvent, ReactNode, Ref } from 'react';
import { t } from '../i18n/index.ts';
import type { Send } from './use-live.ts';

/** What browsers report for a key that an input method has taken. */
const IME_KEY_CODE = 229;

export function modifiersOf(event: Record<'altKey' | 'ctrlKey' | 'metaKey' | 'shiftKey', boolean>): number {
  return +event.altKey + +event.ctrlKey * 2 + +event.metaKey * 4 + +event.shiftKey * 8;
}

/** Keys that this computer must turn into text first: an input method's, an accent, an Option or AltGr sign, a paste. */
function makesText({ key, keyCode, altKey, ctrlKey, metaKey, shiftKey, nativeEvent }: KeyboardEvent): boolean {
  const pastes = ((ctrlKey || metaKey) && key.toLowerCase() === 'v') || (shiftKey && key === 'Insert');
  return (
    pastes || nativeEvent.isComposing || keyCode === IME_KEY_CODE || key === 'Dead' || (altKey && key.length === 1)
  );
}

/** A field that is always empty: keys go to the page as keys, and whatever text lands in it goes as text. */
export function Keyboard({ ref, send }: { ref: Ref<HTMLTextAreaElement>; send: Send }): ReactNode {
  const forward = (action: 'down' | 'up', event: KeyboardEvent<HTMLTextAreaElement>): void => {
    if (makesText(event)) return;
    event.preventDefault();
    const { key, code, keyCode } = event;
    if (key === 'Escape' && event.shiftKey) event.currentTarget.blur();
    else send({ type: 'key', action, key, code, keyCode, modifiers: modifiersOf(event) });
  };
  const flush = (field: HTMLTextAreaElement): void => {
    if (field.value) send({ type: 'text', text: field.value });
    field.value = '';
  };
  return (
    <textarea
      ref={ref}
      aria-label={t('live.keyboard')}
      placeholder=" "
      autoComplete="off"
      autoCapitalize="off"
      autoCorrect="off"
      spellCheck={false}
      onKeyDown={(event) => forward('down', event)}
      onKeyUp={(event) => forward('up', event)}
      onInput={(event) => !event.nativeEvent.isComposing && flush(event.currentTarget)}
      onCompositionEnd={(event) => flush(event.currentTarget)}
    />
  );
}
