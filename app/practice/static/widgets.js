import { element, trusted } from './dom.js';

const sheet = new CSSStyleSheet();
sheet.replaceSync([...document.styleSheets[0].cssRules].map((rule) => rule.cssText).join('\n'));

/** A form control that keeps its parts in a shadow root, and obeys only real input. */
function define(tag, build) {
  class Widget extends HTMLElement {
    static formAssociated = true;

    connectedCallback() {
      if (this.shadowRoot) return;
      const root = this.attachShadow({ mode: 'open' });
      root.adoptedStyleSheets = [sheet];
      root.append(...build(this.getAttribute('label'), this.attachInternals(), this));
    }
  }
  customElements.define(tag, Widget);
}

define('kat-button', (label, internals) => [
  element('button', { onclick: trusted(() => internals.form.requestSubmit()) }, label),
]);

// Shows whatever a script puts there, yet submits only what was typed.
define('kat-date-picker', (label, internals, host) => {
  const value = host.getAttribute('value');
  internals.setFormValue(value);
  const input = element('input', { value, oninput: trusted(() => internals.setFormValue(input.value)) });
  return [element('label', {}, label, input)];
});

define('kat-checkbox', (label, internals) => {
  const toggle = trusted(() => {
    box.ariaChecked = String(box.ariaChecked !== 'true');
    internals.setFormValue(box.ariaChecked === 'true' ? 'on' : null);
  });
  const box = element('button', { role: 'checkbox', 'aria-checked': 'false', class: 'plain', onclick: toggle }, label);
  return [box];
});

define('kat-dropdown', (label, internals, host) => {
  const show = (open) => {
    list.hidden = !open;
    button.ariaExpanded = String(open);
  };
  const choose = (text) => {
    button.textContent = text;
    internals.setFormValue(text);
    show(false);
  };
  const choices = host.getAttribute('options').split('|');
  const options = choices.map((text) =>
    element('button', { role: 'option', onclick: trusted(() => choose(text)) }, text),
  );
  const list = element('div', { role: 'listbox', 'aria-label': label }, ...options);
  const button = element('button', {
    role: 'combobox',
    'aria-labelledby': 'label',
    onclick: trusted(() => show(list.hidden)),
  });
  choose(choices[0]);
  document.addEventListener('click', (event) => event.composedPath().includes(host) || show(false));
  return [element('div', { class: 'dropdown' }, element('span', { id: 'label' }, label), button, list)];
});

define('kat-file-upload', (label, internals) => {
  const chosen = element('span', { class: 'hint' }, 'No file chosen');
  const attach = () => {
    internals.setFormValue(input.files[0] ?? null);
    chosen.textContent = input.files[0]?.name ?? 'No file chosen';
  };
  const input = element('input', { type: 'file', hidden: '', 'aria-label': label, onchange: attach });
  return [element('button', { class: 'quiet', onclick: () => input.click() }, 'Choose file'), ' ', chosen, input];
});
