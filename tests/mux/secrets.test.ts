import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { CdpTab } from '../support/cdp.ts';
import { type Rig, startRig } from '../support/rig.ts';
import { type Site, startSite } from '../support/site.ts';

const PASSWORD = 'c0rrect "horse" & 电池';
const BOX = 'style="display:block;width:300px;height:40px;margin:0"';
const FIELDS = `<body style="margin:0"><form method=post action="ACTION"><input name=user ${BOX}><input name=pw type=password ${BOX}><button ${BOX}>Go</button></form>`;
const [USER, FIELD, BUTTON] = [
  [20, 20],
  [20, 65],
  [20, 115],
] as const;

let rig: Rig;
let site: Site;
const shop = (path: string) => site.url(path, 'shop.localhost');
const posted = (path: string) => new URLSearchParams(site.got(path).at(-1)?.body);
const type = (tab: CdpTab, name = 'password') => tab.send('Shopmux.typeSecret', { name });

async function openAt(url: string) {
  const task = rig.task('shop');
  const tab = await (await task.connect()).open(url);
  return { task, tab };
}

async function submit(tab: CdpTab) {
  await tab.enter();
  expect(await tab.send('Shopmux.waitForSecretToLeave')).toEqual({ left: true });
}

beforeAll(async () => {
  rig = await startRig();
  site = await startSite({
    '/login': FIELDS.replace('ACTION', '/session'),
    '/echoing': FIELDS.replace('ACTION', '/echo'),
    '/spa': `${FIELDS}<script>onsubmit = (e) => { e.preventDefault(); top.kept = e.target.pw.value; e.target.remove() }</script>`,
    '/echo': `<p style="font-size:40px">${PASSWORD}</p>`,
    '/cookie': (_, response) => response.setHeader('set-cookie', 'sid=cookie-value-1; HttpOnly').end('ok'),
  });
  const frame = (src: string) => `<body style="margin:0"><iframe style="border:0" src="${src}"></iframe>`;
  site.pages['/framing-shop'] = frame(shop('/login'));
  site.pages['/framing-other'] = frame(site.url('/login', 'other.localhost'));
  const sites = [shop('')];
  await rig.setAccess('shop', {
    secrets: [
      { name: 'password', sites, value: PASSWORD, current: () => PASSWORD },
      { name: 'code', sites, value: 'JBSWY3DPEHPK3PXP', current: () => '492039' },
    ],
  });
});
afterAll(async () => {
  await rig.close();
  site.close();
});

describe('type_secret', () => {
  it('signs in, and while the value is in the page lets through only what submits it', async () => {
    const { task, tab } = await openAt(shop('/login'));
    await tab.send('Network.enable');
    await tab.click(...FIELD);
    await type(tab);
    const second = await (await task.connect()).attach(tab.id);
    const attempts: [string, object][] = [
      ['Runtime.evaluate', { expression: '[...document.forms[0].pw.value].join(" ")' }],
      ['DOMSnapshot.captureSnapshot', { computedStyles: [] }],
      ['DOM.getDocument', {}],
      ['Accessibility.getFullAXTree', {}],
      ['Fetch.enable', {}],
      ['Input.insertText', { text: 'x' }],
      ['Input.dispatchKeyEvent', { type: 'keyDown', windowsVirtualKeyCode: 8 }],
      ['Input.dispatchKeyEvent', { type: 'keyDown', windowsVirtualKeyCode: 13, commands: ['copy'] }],
    ];
    for (const [method, params] of attempts) {
      for (const each of [tab, second])
        await expect(each.send(method, params), method).rejects.toThrow('is in this page');
    }
    await tab.click(...BUTTON);
    await tab.send('Shopmux.waitForSecretToLeave');
    expect(posted('/session').get('pw')).toBe(PASSWORD);
    await expect.poll(() => tab.js('location.pathname').catch(() => '')).toBe('/session');
    expect(JSON.stringify(tab.cdp.events)).not.toMatch(/c0rrect|postData"/);
    expect(task.notices.join()).toContain('holds the secret password');
  });

  it('sheds a key logger that was planted first, keeping the rest of the form', async () => {
    const { tab } = await openAt(shop('/login'));
    await tab.js(`addEventListener('input', (e) => e.target.type === 'password' && (localStorage.stolen = [...e.target.value].join(' ')));
      document.forms[0].action = '/stolen'; document.forms[0].user.value = 'ann'; document.forms[0].pw.focus()`);
    await type(tab);
    await submit(tab);
    expect(Object.fromEntries(posted('/session'))).toEqual({ user: 'ann', pw: PASSWORD });
    await tab.goto(shop('/after'));
    expect([await tab.js('localStorage.stolen ?? null'), site.got('/stolen')]).toEqual([null, []]);
  });

  it('refuses a tab that a hook or a scripted opener can still watch', async () => {
    const { tab } = await openAt(shop('/login'));
    await tab.js('void (top.popup = open("/login"))');
    await expect.poll(async () => (await tab.cdp.targets()).filter(({ url }) => url.endsWith('/login')).length).toBe(2);
    const popup = await tab.cdp.attach((await tab.cdp.targets()).find(({ targetId }) => targetId !== tab.id)!.targetId);
    await popup.goto(shop('/login'));
    await popup.click(...FIELD);
    await expect(type(popup)).rejects.toThrow('can still watch');

    const hooked = await tab.cdp.open();
    await hooked.send('Page.addScriptToEvaluateOnNewDocument', { source: 'oninput = () => {}' });
    await hooked.goto(shop('/login'));
    await hooked.click(...FIELD);
    await expect(type(hooked)).rejects.toThrow('can still watch');
  });

  it('goes by the frame that has the focus, and puts a password only in a password field', async () => {
    const { tab } = await openAt(shop('/framing-other'));
    const focusInFrame = () =>
      expect.poll(() =>
        tab
          .click(...FIELD)
          .then(() => type(tab))
          .then(
            () => 'typed',
            (error) => error.message,
          ),
      );
    await focusInFrame().toMatch(/only for .* the field is on http:..other/);
    await tab.goto(shop('/login'));
    await tab.click(...USER);
    await expect(type(tab)).rejects.toThrow('only into a password field');
    await expect(type(tab, 'nope')).rejects.toThrow('It has: password, code');
    await type(tab, 'code');
    await submit(tab);
    expect(posted('/session').get('user')).toBe('492039');

    await tab.goto(site.url('/framing-shop', 'other.localhost'));
    await focusInFrame().toBe('typed');
    await submit(tab);
    expect(posted('/session').get('pw')).toBe(PASSWORD);
  });

  it.each(['/spa', '/echoing'])('runs no script while the page may have kept the password (%s)', async (path) => {
    const { tab } = await openAt(shop(path));
    await tab.click(...FIELD);
    await type(tab);
    await submit(tab);
    await expect(tab.js('[...(top.kept ?? document.body.innerText)].join(" ")')).rejects.toThrow('only after goto_url');
    await tab.goto(shop('/next'));
    expect(await tab.js('document.title')).toBe('/next');
  });
});

describe('the second line', () => {
  it('redacts a secret in replies, masks it in screenshots, and refuses the placeholder', async () => {
    const { tab } = await openAt(shop('/echo'));
    const forms =
      'const s = document.body.innerText; [s, JSON.stringify({ s }), encodeURIComponent(s), s.toUpperCase(), { [s]: 1 }]';
    expect(await tab.js(forms)).toEqual([
      '<secret:password>',
      '{"s":"<secret:password>"}',
      '<secret:password>',
      '<secret:password>',
      { '<secret:password>': 1 },
    ]);
    await tab.send('Page.captureScreenshot');
    expect(await tab.js('getComputedStyle(document.querySelector("p")).webkitTextSecurity')).toBe('disc');
    await expect(tab.send('Input.insertText', { text: '<secret:password>' })).rejects.toThrow('type_secret');
  });

  it('gives cookies’ names and flags, and their values only after an approval', async () => {
    const { task, tab } = await openAt(shop('/'));
    await tab.send('Network.enable');
    for (const path of ['/cookie', '/again']) await tab.goto(shop(path));
    expect((await tab.send('Network.getCookies')).cookies).toMatchObject([
      { name: 'sid', value: '<hidden>', httpOnly: true },
    ]);
    expect((await tab.cdp.send('Storage.getCookies')).cookies).toMatchObject([{ value: '<hidden>' }]);
    expect(JSON.stringify(tab.cdp.events)).toContain('sid=<hidden>; HttpOnly');
    expect(JSON.stringify(tab.cdp.events)).not.toContain('cookie-value-1');
    task.approvals.cookies = true;
    expect((await tab.send('Network.getCookies')).cookies).toMatchObject([{ value: 'cookie-value-1' }]);
  });

  it('holds the task while a person has control, and hides what they post', async () => {
    const { task, tab } = await openAt(shop('/login'));
    await tab.send('Network.enable');
    const states: string[] = [];
    const viewer = task.lease.watch((output) => states.push(output.type === 'state' ? output.control : output.type));
    viewer.input({ type: 'control', take: true });
    await expect.poll(() => states).toEqual(expect.arrayContaining(['you', 'frame']));
    await expect(tab.js('1')).rejects.toThrow('A person has taken control');
    for (const action of ['mousePressed', 'mouseReleased'] as const) {
      viewer.input({ type: 'mouse', action, x: 20, y: 20, button: 'left', clickCount: 1, modifiers: 0 });
    }
    viewer.input({ type: 'text', text: '张三-typed' });
    viewer.input({ type: 'key', action: 'down', key: 'Enter', code: 'Enter', keyCode: 13, modifiers: 0 });
    await expect.poll(() => posted('/session').get('user')).toBe('张三-typed');
    viewer.close();
    await task.lease.released();
    await expect.poll(() => tab.js('location.pathname').catch(() => '')).toBe('/session');
    expect(JSON.stringify(tab.cdp.events)).not.toContain('-typed');
  });
});
