/** Runs one action. Elements in its answer come back described, beside the nodes themselves. Null asks for the set-up. */
async function call(name, ...inputs) {
  const kit = globalThis[Symbol.for('shopmux')];
  if (!kit?.isComplete) return null;
  const nodes = new Map();
  const describe = (_, value) => {
    if (value?.nodeType !== Node.ELEMENT_NODE) return value;
    if (!nodes.has(value)) nodes.set(value, nodes.size);
    return {
      node: nodes.get(value),
      role: kit.roleOf(value) || value.localName,
      name: kit.nameOf(value),
      row: kit.rowMark(value),
    };
  };
  return [JSON.parse(JSON.stringify((await kit.actions[name](...inputs)) ?? null, describe)), [...nodes.keys()]];
}
