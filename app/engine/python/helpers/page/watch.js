/** Tells when the page changes. Installed last. */
function installWatch() {
  const kit = globalThis[Symbol.for('shopmux')];
  const BATCH_MS = 20;
  const waiting = new Set();
  let revision = 0;

  function wake() {
    revision += 1;
    for (const resolve of waiting) setTimeout(() => resolve(), BATCH_MS);
    waiting.clear();
  }

  const observer = new MutationObserver(wake);
  for (const name of ['load', 'readystatechange', 'transitionend', 'animationend', 'change'])
    document.addEventListener(name, wake, true);

  Object.assign(kit.actions, {
    wake,
    /** Also starts to watch the shadow roots that have appeared since the last look. */
    survey() {
      const elements = kit.descendants(document);
      for (const root of [document, ...elements.flatMap((element) => element.shadowRoot ?? [])]) {
        observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
      }
      return {
        revision,
        frames: elements.filter((element) => element.matches('iframe, frame') && kit.isShown(element)),
      };
    },
    changed: (since, ms) =>
      new Promise((resolve) => {
        if (revision !== since) return void setTimeout(resolve, BATCH_MS);
        waiting.add(resolve);
        setTimeout(() => {
          waiting.delete(resolve);
          resolve();
        }, ms);
      }),
    status: () => ({
      url: location.href,
      title: document.title,
      state: document.readyState,
      status: performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0,
    }),
  });
  kit.isComplete = true;
}
