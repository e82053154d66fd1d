/** Says what `this`, the element that input is about to reach, is. It runs in a world of the mux's own. */
function describe(picked) {
  const ROLES = [
    ['option', 'option,[role=option]'],
    ['tab', '[role=tab],[role=columnheader],th'],
    ['text', '[role=combobox]:not(select)'],
    [
      'choice',
      'input[type=checkbox],input[type=radio],input[type=range],select,[role=checkbox],[role=radio],[role=switch],[role=slider],[role=menuitemcheckbox],[role=menuitemradio]',
    ],
    [
      'button',
      'button,input[type=submit],input[type=button],input[type=image],input[type=reset],input[type=file],summary,[role=button],[role=menuitem]',
    ],
    ['text', 'input,textarea,[contenteditable]:not([contenteditable=false]),[role=textbox],[role=searchbox]'],
    ['link', 'a[href],[role=link]'],
  ];
  const BUTTONS = 'button:not([type=button],[type=reset]),input[type=submit],input[type=image]';
  const tidy = (text, most = 200) => (text ?? '').replace(/\s+/g, ' ').trim().slice(0, most);
  const words = (...texts) =>
    tidy(
      texts
        .filter(Boolean)
        .join(' ')
        .replace(/([a-z])([A-Z])/g, '$1 $2')
        .replace(/[_\-[\].]/g, ' '),
      600,
    );
  const attributes = (element, ...names) => names.map((name) => element.getAttribute(name));
  // By way of a link, since the older Chromiums of vendors' browsers lack `URL.parse`.
  const addressOf = (href) => (href ? Object.assign(document.createElement('a'), { href }) : location).href;
  const lineOf = (element) => {
    const parent = element.assignedSlot ?? element.parentElement ?? element.getRootNode().host;
    return parent ? [element, ...lineOf(parent)] : [element];
  };
  const roleOf = (element) => ROLES.find(([, selector]) => element.matches(selector))?.[0];

  const near = lineOf(this).slice(0, 6);
  const found = near.find((element) => roleOf(element) || element.control) ?? this;
  const control = found.control ?? found;
  const line = lineOf(control);
  const around = (selector) => line.find((element) => element.matches(selector));
  const isPressable =
    getComputedStyle(this).cursor === 'pointer' || near.some((element) => element.hasAttribute('onclick'));
  const role = roleOf(control) ?? (isPressable || this.localName.includes('-') ? 'button' : 'none');

  function labelOf(element) {
    const [aria, ids, title, label] = attributes(element, 'aria-label', 'aria-labelledby', 'title', 'label');
    const named = ids
      ?.split(' ')
      .map((id) => element.getRootNode().getElementById(id)?.textContent)
      .join(' ');
    const isField = element.matches('input:not([type=submit],[type=button]),select,textarea,[contenteditable]');
    const own = isField ? element.labels?.[0]?.innerText || element.placeholder : element.innerText || element.value;
    const host = element.getRootNode().host;
    const inner = element.querySelector('img[alt],[aria-label],title');
    const drawn = inner && (inner.alt || inner.ariaLabel || inner.textContent);
    return tidy(
      aria || named || String(own ?? '') || label || title || element.alt || drawn || (host && labelOf(host)),
    );
  }

  function fieldOf(element) {
    const type = element.matches('[role=searchbox]')
      ? 'search'
      : element.isContentEditable
        ? 'textarea'
        : (element.type ?? '');
    const ticked = /^(checkbox|radio)$/.test(type) ? element.checked : element.ariaChecked;
    const text = element.isContentEditable
      ? element.innerText
      : type === 'file'
        ? element.files[0]?.name
        : element.value;
    const shown =
      element.localName === 'select' ? [...element.selectedOptions].map((option) => option.label).join() : text;
    const label = labelOf(element);
    return {
      name: label || element.name || element.id,
      value: type === 'password' ? '•'.repeat(shown.length) : String(ticked ?? shown ?? '').slice(0, 100_000),
      type,
      hints: words(label, ...attributes(element, 'name', 'id', 'placeholder')),
    };
  }

  // A form's own properties are hidden by fields of the same name, so only its attributes are read.
  const form = control.form ?? around('form');
  const [method, action] = form ? attributes(form, 'method', 'action') : [];
  const submits = Boolean(form) && role === 'button' && control.matches(BUTTONS);
  const isButton = (element) =>
    (element.matches(BUTTONS) && roleOf(element) === 'button') || element.localName.endsWith('-button');
  const submitter = submits ? control : [...(form?.querySelectorAll('*') ?? [])].find(isButton);
  const fields = [...(form?.querySelectorAll('input,select,textarea') ?? [])].filter(
    (each) => roleOf(each) !== 'button' || each.type === 'file',
  );
  const row = around('tr,[role=row]');
  const href = control.getAttribute('href') ?? '#';
  const chosen = Array.isArray(picked) ? picked.map((index) => control.options[index]).filter(Boolean) : [];
  const { x, y, width, height } = control.getBoundingClientRect();
  return {
    ...fieldOf(control),
    role,
    // The text of a whole panel is not the name of a control.
    ...(role === 'none' && this.innerText?.length > 40 ? { name: 'the page' } : {}),
    href: /^(#|javascript:)/i.test(href) ? '' : control.href,
    submits,
    surroundings: words(
      ...line
        .slice(1, 6)
        .filter((each) => !each.matches('body,html,main'))
        .flatMap((each) => [each.localName, ...attributes(each, 'role', 'aria-label', 'id', 'class')]),
    ),
    row:
      row && !row.querySelector('th,[role=columnheader]:not([role=gridcell])')?.closest('thead,[role=columnheader]')
        ? tidy(row.innerText)
        : '',
    dialog: tidy(around('dialog,[role=dialog],[role=alertdialog],[aria-modal=true]')?.innerText, 500),
    page: location.href,
    passwords: control.getRootNode().querySelectorAll('input[type=password]').length,
    form: form && {
      method: (submitter?.getAttribute('formmethod') ?? method ?? (action === null ? '' : 'get')).toLowerCase(),
      action: addressOf(submitter?.getAttribute('formaction') ?? action ?? ''),
      submitLabel: submitter ? labelOf(submitter) : '',
      fields: fields.slice(0, 2000).map(fieldOf),
    },
    chosen: chosen.map(({ label, value }) => ({ label, value })),
    box: { x, y, width, height },
  };
}
