/** Reads fields, and sets the few kinds that cannot be typed into. */
function installFields() {
  const kit = globalThis[Symbol.for('shopmux')];
  const WIDGET_DEPTH = 5;
  const chosenFiles = new WeakMap();
  const earlierValues = new WeakMap();
  const rawValue = (field) => (kit.isEditor(field) ? kit.shownValue(field) : field.value);

  function announce(field) {
    field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    field.dispatchEvent(new Event('change', { bubbles: true }));
  }

  Object.assign(kit.actions, {
    checked: kit.checkedOf,
    focus(field) {
      field.focus({ preventScroll: true });
      return field.getRootNode().activeElement === field;
    },
    beginEdit(field) {
      earlierValues.set(field, rawValue(field));
      return {
        length: rawValue(field).length,
        limit: field.maxLength ?? -1,
        multiline: field.localName !== 'input',
        typed: !/^(date|time|datetime-local|month|week|color|range)$/.test(field.type),
        locked: kit.isDisabled(field) || field.readOnly === true,
      };
    },
    /** Compared here, because the answer may have a secret taken out of it. */
    async readBack(field, text, appended) {
      await kit.nextFrame();
      const wanted = (appended ? earlierValues.get(field) : '') + text;
      const form = (value) => (kit.isEditor(field) ? value.replaceAll('\u00a0', ' ').replace(/\n+$/, '') : value);
      return {
        same: field.isConnected && form(rawValue(field)) === form(wanted),
        value: kit.shownValue(field),
        gone: !field.isConnected,
      };
    },
    setValue(field, text) {
      field.value = text;
      announce(field);
    },
    /** No `change` event, on which a page might save. */
    async undoEdit(field) {
      const earlier = earlierValues.get(field);
      if (kit.isEditor(field)) getSelection().selectAllChildren(field);
      else field.select();
      document.execCommand(earlier ? 'insertText' : 'delete', false, earlier);
      await kit.nextFrame();
      return rawValue(field) === earlier;
    },
    options: (select) =>
      select.localName === 'select'
        ? [...select.options]
            .filter((option) => !option.matches(':disabled'))
            .map(({ label, value, index }) => ({ label: kit.tidy(label), value, index }))
        : null,
    async choose(select, indexes) {
      if (kit.isDisabled(select)) return 'is disabled';
      if (indexes.length > 1 && !select.multiple) return 'takes only one option';
      for (const option of select.options) option.selected = indexes.includes(option.index);
      announce(select);
      await Promise.resolve();
      return indexes.every((index) => select.options[index]?.selected) ? '' : 'did not keep the choice';
    },
    isExpanded: (element) => element.ariaExpanded === 'true',
    isTypable: (element) => element.localName === 'input' && !element.readOnly,
    /** Many dropdowns show the choice beside their input, not in it. */
    shownChoice(element) {
      let widget = element;
      for (let step = 0; element.localName === 'input' && step < WIDGET_DEPTH; step++) {
        if (widget.parentElement?.querySelectorAll('input, select, textarea').length === 1)
          widget = widget.parentElement;
      }
      return kit.textOf(widget, (part) =>
        kit.roleOf(part) === 'listbox' ? '' : part.localName === 'input' ? part.value : undefined,
      );
    },
    /** Pages often empty the input once they have read it, so its files are noted as they arrive. */
    watchFiles(input) {
      chosenFiles.delete(input);
      input.addEventListener('input', () => chosenFiles.set(input, [...input.files]), { once: true, capture: true });
      return input.multiple;
    },
    async attachedSizes(input) {
      await kit.nextFrame();
      const sizeOf = (file) =>
        file
          .slice(0, 1)
          .arrayBuffer()
          .then(
            () => file.size,
            () => -1,
          );
      return Promise.all((chosenFiles.get(input) ?? [...input.files]).map(sizeOf));
    },
  });
}
