import { element, trusted } from './dom.js';

/** Puts the caret back at the end unless the user selected the text, so that typing appends: 3.00 becomes 3.002.27. */
function makeAppending(input) {
  let selected = false;
  input.addEventListener('focus', () => (selected = false));
  input.addEventListener(
    'mouseup',
    trusted(() => (selected = true)),
  );
  input.addEventListener(
    'keydown',
    trusted((event) => (selected ||= event.ctrlKey || event.metaKey || event.key.length > 1)),
  );
  input.addEventListener(
    'beforeinput',
    () => selected || input.setSelectionRange(input.value.length, input.value.length),
  );
}

/** Saves only what was really typed, and forgets anything else on blur. */
function amountField(row, { key, label, kind }, save) {
  let typed = row[key];
  const submit = trusted(async () => {
    await save(row, key, typed);
    input.value = typed = row[key];
  });
  const input = element('input', {
    value: typed,
    'aria-label': `${label} for ${row.name}`,
    oninput: trusted(() => (typed = input.value)),
    onblur: () => (input.value = typed),
  });
  if (kind === 'saved by button') {
    return [input, element('button', { class: 'quiet', 'aria-label': `Save ${row.name}`, onclick: submit }, 'Save')];
  }
  makeAppending(input);
  input.addEventListener('keydown', (event) => event.key === 'Enter' && submit(event));
  return [input];
}

function stateSwitch(row, save) {
  if (row.state === 'archived') return row.state;
  const show = () => {
    button.ariaChecked = String(row.state === 'enabled');
    button.textContent = row.state;
  };
  const toggle = trusted(async () => {
    await save(row, 'state', row.state === 'enabled' ? 'paused' : 'enabled');
    show();
  });
  const button = element('button', {
    role: 'switch',
    class: 'plain',
    'aria-label': `Enable ${row.name}`,
    onclick: toggle,
  });
  show();
  return button;
}

export function cellContent(row, column, save) {
  const text = String(row[column.key]);
  if (column.kind === 'link') return [element('a', { href: row.href }, text)];
  if (column.kind === 'switch') return [stateSwitch(row, save)];
  return column.kind?.startsWith('saved') ? amountField(row, column, save) : [text];
}
