/** Where a real click reaches an element, or what is in its way. */
function installAim() {
  const kit = globalThis[Symbol.for('shopmux')];
  const SPOTS = [0.5, 0.15, 0.85].flatMap((down) => [0.5, 0.15, 0.85].map((across) => [across, down]));

  function topmostAt(x, y) {
    let element = document.elementFromPoint(x, y);
    for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
    return element;
  }

  function reaches(hit, element) {
    // Slotted text is reported as its host.
    if (hit === element.getRootNode().host) return element.querySelector('slot') !== null;
    // A styled dropdown draws its choice over its input.
    const widget = element.matches('input[role=combobox]') ? element.parentElement?.parentElement : null;
    if (
      widget?.contains(hit) &&
      widget.offsetHeight < 3 * element.offsetHeight &&
      !kit.closest(hit, (step) => step.matches('a[href], button'))
    )
      return true;
    const first = kit.closest(
      hit,
      (step) =>
        step === element ||
        step.control === element ||
        (kit.isControl(element) && step.matches('a[href], button, input')),
    );
    return first === element || first?.control === element;
  }

  function spotOn(element) {
    let cover = null;
    for (const rect of kit.faceOf(element).getClientRects()) {
      const [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
      const [width, height] = [Math.min(rect.right, innerWidth) - left, Math.min(rect.bottom, innerHeight) - top];
      for (const [across, down] of width > 0 && height > 0 ? SPOTS : []) {
        const [x, y] = [left + width * across, top + height * down];
        const hit = topmostAt(x, y);
        if (hit && reaches(hit, element)) return { x, y };
        cover ??= hit;
      }
    }
    return cover
      ? { cover: kit.closest(cover, (step) => kit.isControl(step) || /dialog/.test(kit.roleOf(step))) ?? cover }
      : { problem: 'is outside the window' };
  }

  function boxOf(element) {
    const { x, y, width, height } = kit.faceOf(element).getBoundingClientRect();
    return { x, y, width, height };
  }

  function aim(element) {
    if (!element.isConnected || !kit.isShown(element)) return { problem: 'is not visible' };
    return { ...spotOn(element), box: boxOf(element), disabled: kit.isDisabled(element) };
  }

  Object.assign(kit.actions, {
    aim,
    /** Scrolls to the element if need be, and says whether it then stands still. */
    async approach(element) {
      if (window !== top || aim(element).x === undefined) {
        kit.faceOf(element).scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
        await kit.nextFrame();
      }
      const before = JSON.stringify(boxOf(element));
      await kit.nextFrame();
      return before === JSON.stringify(boxOf(element));
    },
    /** Takes what `aim` found inside a frame out into the page that holds the frame. */
    throughFrame(frame, inner) {
      const rect = frame.getBoundingClientRect();
      const { paddingLeft, paddingTop } = getComputedStyle(frame);
      const scale = rect.width / frame.offsetWidth;
      const shift = ({ x, y }) => ({
        x: rect.x + (frame.clientLeft + Number.parseFloat(paddingLeft) + x) * scale,
        y: rect.y + (frame.clientTop + Number.parseFloat(paddingTop) + y) * scale,
      });
      const box = { ...shift(inner.box), width: inner.box.width * scale, height: inner.box.height * scale };
      if (inner.x === undefined) return { box };
      const { x, y } = shift(inner);
      const hit = topmostAt(x, y);
      if (hit === frame) return { x, y, box };
      return hit ? { box, cover: hit } : { box, problem: 'is outside the window' };
    },
  });
}
