import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { CdpTab } from '../support/cdp.ts';
import { type Rig, startRig } from '../support/rig.ts';
import { redirect, type Site, startSite } from '../support/site.ts';

let rig: Rig;
let site: Site;
const at = (name: string, path = '/') => site.url(path, `${name}.localhost`);
const socket = (name: string, path: string) => at(name, path).replace('http', 'ws');
const reached = (name: string) =>
  site.requests.filter(({ host }) => host === `${name}.localhost`).map(({ url }) => url);
const FILLS = 'position:fixed;inset:0;width:100%;height:100%';

async function open(store: 'open' | 'listed', path = '/') {
  const task = rig.task(store);
  if (store === 'open') task.sites.known = new Set(['shop.localhost']);
  onTestFinished(() => task.lease.end());
  const tab = await (await task.connect()).open(at('shop', path));
  return { task, tab, asked: () => [...new Set(task.sites.asked.map(({ hostname }) => hostname.split('.')[0]))] };
}

/** Returns once a request that the page makes now has reached the site, and so would those before it. */
async function settle(tab: CdpTab): Promise<void> {
  await tab.js(`new Promise((done) => setTimeout(done, 300)).then(() => fetch('/settled')).then(() => 1)`);
}

beforeAll(async () => {
  [rig, site] = await Promise.all([startRig(), startSite()]);
  await rig.setAccess('listed', { allowDomains: ['shop.localhost', 'sso.localhost'] });
  const typed =
    (type: string, body: string): Site['pages'][string] =>
    (_, response) =>
      response.setHeader('content-type', type).end(body);
  Object.assign(site.pages, {
    '/own': `<link rel=stylesheet href=/own.css><script src="${at('scripts', '/lib.js')}"></script><img src="${at('images', '/a.png')}">
      <iframe src="${at('frames', '/framed')}"></iframe><p class=pictured>x</p>
      <script>new WebSocket('${socket('push', '/first')}')</script>
      <button style="${FILLS}"></button>
      <script>document.querySelector('button').addEventListener('click', () => {
        fetch('${at('api', '/late')}', { headers: { 'x-asks': 'first' } });
        new Image().src = '${at('pictures', '/late.png')}';
        document.body.append(Object.assign(document.createElement('iframe'), { src: '${at('help', '/late')}' }));
        document.body.className = 'clicked';
        document.body.style.background = 'url(${at('images', '/inline.png')})';
        new WebSocket('${socket('push', '/second')}');
      })</script>`,
    '/own.css': typed('text/css', `.clicked .pictured { background: url(${at('styles', '/late.png')}) }`),
    '/lib.js': typed('text/javascript', ''),
    '/framed': `<img src="${at('inner', '/b.png')}">`,
    '/by-status': redirect(() => at('sso', '/form')),
    '/by-script': `<script>location = '${at('sso', '/form')}'</script>`,
    '/by-meta': `<meta http-equiv=refresh content="0;${at('sso', '/form')}">`,
    '/by-form': `<form method=post action="${at('sso', '/form')}"></form><script>document.forms[0].submit()</script>`,
    '/form': `<form action=/signed-in><button style="${FILLS}"></button></form>`,
    '/signed-in': redirect(() => at('shop', '/back')),
    '/out': ({ url }, response) =>
      response.writeHead(302, { location: new URL(url!, at('shop')).searchParams.get('to')! }).end(),
    '/link': `<a href="${at('linked', '/no')}" style="${FILLS}"></a>`,
    '/popup': `<a href="${at('popped', '/no')}" target=_blank style="${FILLS}"></a>`,
  } satisfies Site['pages']);
});
afterAll(async () => {
  await rig.close();
  site.close();
});

const made = (tag: string, fields: string) =>
  `document.body.append(Object.assign(document.createElement('${tag}'), ${fields}))`;
const inWorker = (kind: string, code: string) =>
  `new ${kind}(URL.createObjectURL(new Blob([${JSON.stringify(code)}])))`;
/** Each is given the address of a site of its own name. */
const ASKING: Record<string, (url: string) => string> = {
  fetch: (url) => `fetch('${url}')`,
  post: (url) => `fetch('${url}', { method: 'POST', body: 'a', mode: 'no-cors' })`,
  xhr: (url) => `const x = new XMLHttpRequest(); x.open('GET', '${url}'); x.send()`,
  events: (url) => `new EventSource('${url}')`,
  image: (url) => `new Image().src = '${url}'`,
  markup: (url) => `document.body.insertAdjacentHTML('beforeend', '<img src="${url}">')`,
  beacon: (url) => `navigator.sendBeacon('${url}', 'a')`,
  socket: (url) => `new WebSocket('${url.replace('http', 'ws')}')`,
  later: (url) => `setTimeout(fetch.bind(window, '${url}'), 20)`,
  script: (url) => made('script', `{ src: '${url}' }`),
  module: (url) => `import('${url}')`,
  frame: (url) => made('iframe', `{ src: '${url}' }`),
  form: (url) =>
    `${made('iframe', `{ name: 'into' }`)}; ${made('form', `{ id: 'sent', action: '${url}', method: 'post', target: 'into' }`)}; sent.submit()`,
  popup: (url) => `open('${url}')`,
  worker: (url) => inWorker('Worker', `fetch('${url}')`),
  workersocket: (url) => inWorker('Worker', `new WebSocket('${url.replace('http', 'ws')}')`),
  handler: (url) =>
    `document.body.insertAdjacentHTML('beforeend', '<details open ontoggle="fetch(\`${url}\`)"></details>')`,
  directed: (url) => `fetch('/out?to=' + encodeURIComponent('${url}'))`,
};
const SILENT: typeof ASKING = {
  background: (url) => `document.body.style.background = 'url(${url})'`,
  sheet: (url) => made('style', `{ textContent: 'html { background: url(${url}) } ' }`),
  lazy: (url) => made('img', `{ loading: 'lazy', src: '${url}' }`),
  video: (url) => made('video', `{ src: '${url}', autoplay: true }`),
  prefetch: (url) => made('link', `{ rel: 'prefetch', href: '${url}' }`),
  srcdoc: (url) => made('iframe', `{ srcdoc: '<img src="${url}">' }`),
  shared: (url) => inWorker('SharedWorker', `fetch('${url}')`),
  rules: (url) => made('script', `{ type: 'speculationrules', textContent: '{"prefetch":[{"urls":["${url}"]}]}' }`),
};

describe.each(['open', 'listed'] as const)('in a store that is %s', (store) => {
  it('a script reaches no other site, by any kind of request', async () => {
    const { task, tab, asked } = await open(store);
    const before = site.requests.length;
    const online = { urlPattern: '', offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
    await tab.send('Network.enable');
    await tab.send('Network.emulateNetworkConditionsByRule', { matchedNetworkConditions: [online] });
    await tab.send('Network.emulateNetworkConditions', online);
    if (store === 'listed') await tab.send('Network.disable');
    for (const [name, code] of Object.entries({ ...ASKING, ...SILENT }))
      await tab.js(`try { ${code(at(name, '/no?buyer=ann'))} } catch {}; 1`);
    const blocked = (name: string) => task.notices.some((text) => text.includes(`${name}.localhost`));
    await expect.poll(() => Object.keys(ASKING).filter((name) => !blocked(name))).toEqual([]);
    await settle(tab);
    expect(
      site.requests
        .slice(before)
        .filter(({ host }) => host !== 'shop.localhost')
        .map(({ host }) => host),
    ).toEqual([]);
    if (store === 'open') expect(asked()).toEqual(expect.arrayContaining(Object.keys(ASKING)));
    else expect(asked()).toEqual([]);
    expect(task.actions).toEqual([]);

    const fresh = `document.body.appendChild(document.createElement('iframe')).contentWindow`;
    for (const code of ['new RTCPeerConnection()', `new (${fresh}.RTCPeerConnection.prototype.constructor)()`])
      await expect(tab.js(code)).rejects.toThrow('shopmux allows no');
    const opened = `new Promise((done) => (new WebSocket('${socket('shop', '/yes')}').onopen = () => done(1)))`;
    expect(await tab.js(opened)).toBe(1);
  });

  it('a script sends nothing as its page is left', async () => {
    const { tab } = await open(store);
    const url = at('leaving', '/no');
    await tab.js(
      `addEventListener('pagehide', () => { new Image().src = '${url}'; fetch('${url}', { keepalive: true }) })`,
    );
    site.requests.length = 0;
    await tab.goto(at('shop', '/own'));
    await expect.poll(() => reached('inner')).toEqual(['/b.png']);
    await settle(tab);
    expect(reached('leaving')).toEqual([]);
  });

  it('a site loads its own frames, files and sockets, also after a script has read it', async () => {
    site.requests.length = 0;
    const { task, tab } = await open(store, '/own');
    await expect
      .poll(() => ['scripts', 'images', 'frames', 'inner', 'push'].filter((name) => !reached(name).length))
      .toEqual([]);
    await tab.js('document.title');
    await tab.click(50, 50);
    await expect.poll(() => ['api', 'pictures', 'help', 'styles'].filter((name) => !reached(name).length)).toEqual([]);
    await expect
      .poll(() => [reached('images'), reached('push')])
      .toEqual([
        ['/a.png', '/inline.png'],
        ['/first', '/second'],
      ]);
    expect([task.sites.asked, task.notices]).toEqual([[], []]);

    await expect(tab.js(`fetch('${at('images', '/no')}', { mode: 'no-cors' })`)).rejects.toThrow('Failed to fetch');
  });
});

describe('an agent', () => {
  it.each(['page', 'task', 'browser'])('sends nothing by a script that waits for its %s to end', async (what) => {
    const task = rig.task('open');
    task.sites.known = new Set(['shop.localhost']);
    const tab = await (await task.connect(what === 'task' ? '&session=aux' : '')).open(at('shop'));
    const url = at(`last-of-${what}`, '/no');
    await tab.js(`try { fetchLater('${url}-later') } catch {}
      for (const event of ['pagehide', 'visibilitychange', 'unload'])
        addEventListener(event, () => fetch('${url}', { keepalive: true, mode: 'no-cors' }))`);
    if (what === 'page') {
      await tab.goto(at('shop', '/next'));
      // A page that has gone makes no report, and its requests stay paused while one is awaited.
      await expect.poll(() => task.sites.asked.map(({ href }) => href)).toContain(`${url}-later`);
    }
    if (what === 'browser') await rig.browsers.close('open');
    await task.lease.end();
    await settle((await open('open')).tab);
    expect(reached(`last-of-${what}`)).toEqual([]);
  });

  it('lets a site’s new socket through at its second try, once a script has run', async () => {
    site.pages['/chat'] = `<button style="${FILLS}"></button><script>
      const join = () => (new WebSocket('${socket('chat', '/room')}').onerror = () => setTimeout(join, 50));
      document.querySelector('button').addEventListener('click', join);
    </script>`;
    const { tab, asked } = await open('open', '/chat');
    await tab.js('1');
    await tab.click(50, 50);
    await expect.poll(() => reached('chat')).toEqual(['/room']);
    expect(asked()).toEqual([]);
  });

  it('opens another site only once it is known, in either browser', async () => {
    const { task, tab, asked } = await open('open');
    const signedOut = await task.connect('&session=aux');
    await expect(tab.goto(at('other', '/no'))).rejects.toThrow('it needs approval');
    await expect(signedOut.send('Target.createTarget', { url: at('other', '/no') })).rejects.toThrow(
      'it needs approval',
    );
    await expect(tab.goto(at('shop', `/out?to=${encodeURIComponent(at('other', '/no'))}`))).rejects.toThrow();
    await tab.js(`location = '${at('other', '/no')}'`);
    await settle(tab);
    expect([reached('other'), asked()]).toEqual([[], ['other']]);

    task.sites.known!.add('other.localhost');
    await tab.js(`new Promise((done) => (new WebSocket('${socket('other', '/socket')}').onopen = () => done(1)))`);
    await tab.goto(at('www.other', '/yes'));
    expect(reached('www.other')).toContain('/yes');
  });

  it('follows no link to another site unasked', async () => {
    const { tab, asked } = await open('open', '/link');
    await tab.click(50, 50);
    await expect.poll(asked).toEqual(['linked']);
    await tab.goto(at('shop', '/popup'));
    await tab.click(50, 50);
    await expect.poll(asked).toEqual(['linked', 'popped']);
    expect([reached('linked'), reached('popped')]).toEqual([[], []]);
  });

  it.each(['status', 'script', 'meta', 'form'])('is led to a sign-in page and back, by a %s', async (way) => {
    const { task, tab, asked } = await open('open');
    await tab.send('Page.navigate', { url: at('shop', `/by-${way}`) });
    await expect.poll(() => task.lease.currentUrl).toBe(at('sso', '/form'));
    await expect.poll(() => tab.js(`document.readyState`)).toBe('complete');
    await tab.click(50, 50);
    await expect.poll(() => task.lease.currentUrl).toBe(at('shop', '/back'));
    expect(asked()).toEqual([]);
  });
});

it('leaves a person’s own script or client free where there is no allow list', async () => {
  const task = rig.task('open');
  const tab = await (await task.connect()).open(at('anywhere'));
  // Chrome's settings stop a prefetch by speculation rules, and the gate drops a script's beacon.
  const ways = Object.entries({ ...ASKING, ...SILENT }).filter(([name]) => name !== 'rules' && name !== 'beacon');
  for (const [name, code] of ways) await tab.js(`${code(at(name, '/yes'))}; 1`);
  await expect.poll(() => ways.map(([name]) => name).filter((name) => !reached(name).length)).toEqual([]);
  await tab.js('new RTCPeerConnection().close()');
  expect(task.sites.asked).toEqual([]);
});
