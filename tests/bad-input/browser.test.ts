import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MAX_COMMAND_BYTES } from '../../app/mux/wire/protocol.ts';
import { within } from '../../app/platform/clock.ts';
import type { CdpTab } from '../support/cdp.ts';
import { finished, type Rig, startRig } from '../support/rig.ts';
import { type Site, startSite } from '../support/site.ts';
import { COMMANDS } from './commands.ts';
import { runs } from './runs.ts';

const ANSWER_MS = 40_000;
/** What shows that a value reached code which did not expect it. */
const UNEXPECTED = /is not (a function|iterable)|Cannot (read|destructure|use 'in')|call stack/;

let rig: Rig;
let site: Site;
let neighbour: CdpTab;

async function sendBytes(port: number, bytes: string | Uint8Array): Promise<string> {
  const socket = connect(port, '127.0.0.1');
  socket.write(bytes);
  return text(socket).catch(() => '');
}

beforeAll(async () => {
  rig = await startRig();
  site = await startSite({ '/form': '<form><input autofocus><input type="file"><button>Save</button></form>' });
  await rig.setAccess('shop', { secrets: [{ name: 'a', value: 'a made-up password', sites: [site.url()] }] });
  await (await rig.engine()).adopt([{ id: 'shop', slug: 'shop' }]);
  neighbour = await (await rig.task('shop').connect()).open(site.url('/neighbour'));
});
afterAll(async () => {
  await rig.close();
  site.close();
});

describe('the mux', () => {
  it('answers each generated command once, and another task’s tab lives on', async () => {
    const property = fc.asyncProperty(fc.array(COMMANDS, { minLength: 60, maxLength: 60 }), async (commands) => {
      const task = rig.task('shop');
      const cdp = await task.connect();
      const tab = await cdp.open(site.url('/form'));
      const { objectId } = (await tab.send('Runtime.evaluate', { expression: 'document.body' })).result;
      const live = new Map(Object.entries({ '@url': site.url('/form'), '@target': tab.id, '@object': objectId }));
      rig.settings.set('engine.commandSeconds', 1);
      const answers = [];
      for (const [at, { method, params }] of commands.entries()) {
        const filled = JSON.parse(JSON.stringify(params), (_, value) => live.get(value) ?? value);
        const session = /^(Target|Browser|Storage)\./.test(method) && at % 4 ? undefined : tab.sessionId;
        const sent = cdp.send(method, filled, session).then(
          () => 'done',
          (error: Error) => error.message,
        );
        answers.push(within(ANSWER_MS, sent).then((answer) => `${method}: ${answer ?? 'unanswered'}`));
        await within(20, sent);
      }
      const faults = (await Promise.all(answers)).filter(
        (answer) => UNEXPECTED.test(answer) || /unanswered$|no reply|browser has gone/.test(answer),
      );
      rig.settings.set('engine.commandSeconds', 60);
      await task.lease.end();
      expect([faults, cdp.unmatched]).toEqual([[], []]);
      expect(await neighbour.js('location.pathname')).toBe('/neighbour');
    });
    await fc.assert(property, runs(4));
  }, 900_000);

  it.each([
    ['Emulation.setDisplayFeaturesOverride', { features: [] }],
    ['Input.imeSetComposition', { text: 'a', selectionStart: 0, selectionEnd: 0, replacementStart: -1 }],
    ['Input.synthesizeTapGesture', { x: 0, y: 0, tapCount: 2 ** 31 - 1, gestureSourceType: 'touch' }],
    ['Page.navigate', { url: 'about:blank', transitionType: 'auto_subframe' }],
  ])('refuses a %s that would take down the browser which tasks share', async (method, params) => {
    await expect(neighbour.send(method, params)).rejects.toThrow(/does not allow|would crash|at most/);
  });

  it('answers any frame, however malformed', async () => {
    const cdp = await rig.task('shop').connect();
    const value = fc.jsonValue({ maxDepth: 2 });
    const command = fc.record(
      { id: fc.oneof(fc.integer({ max: -1 }), value), method: value, params: value, sessionId: value },
      { requiredKeys: [] },
    );
    const deep = `{"id":-1,"method":"Browser.getVersion","params":{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}}`;
    const json = fc.oneof(value, command).map((each) => JSON.stringify(each));
    const frames = [deep, ...fc.sample(fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' }), json), runs(500))];
    await cdp.send('Browser.getVersion');
    for (const frame of frames) cdp.socket.send(frame);
    await cdp.send('Browser.getVersion');
    expect(cdp.unmatched.filter(({ error }) => error.message)).toHaveLength(frames.length);
  });

  it('refuses a frame that is too large from its stated length, before it has arrived', async () => {
    const { port, pathname, search } = new URL(rig.task('shop').lease.cdpUrl);
    const head = `${pathname}${search} HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\n`;
    const key = `Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${Buffer.alloc(16).toString('base64')}`;
    const frame = Buffer.from([0x81, 0xff, 0, 0, 0, 0, 0, 0, 0, 0]);
    frame.writeUInt32BE(MAX_COMMAND_BYTES + 1, 6);
    const upgrade = Buffer.from(`GET ${head}Connection: Upgrade\r\nUpgrade: websocket\r\n${key}\r\n\r\n`);
    const socket = connect(Number(port), '127.0.0.1').on('error', () => {});
    socket.write(Buffer.concat([upgrade, frame]));
    expect(String((await once(socket, 'data'))[0])).toContain('101');
    await once(socket.resume(), 'close');
  });
});

describe('the wrapper', () => {
  const word = fc.oneof(
    fc.constantFrom('-c', '--session', '--session=', 'shop-aux', '--reload', '--', '-', '', '*', '%s%n', '$(:>made)'),
    fc.string({ unit: 'grapheme' }),
  );
  const names = ['BU_NAME', 'BH_HOME', 'IFS', 'LANG', 'LC_ALL', 'PYTHONHOME', 'PYTHONPATH', 'PYTHONIOENCODING'];
  const ours = ['TASK', 'TASK_DIR', 'TASK_STORE', 'PARAMS', 'MUX_PORT'].map((name) => `SHOPMUX_${name}`);
  const environment = fc.dictionary(fc.constantFrom(...names, ...ours, 'a b', 'slug', 'call'), word, { maxKeys: 2 });

  function call(args: string[], env: Record<string, string>, stdin: string | Uint8Array) {
    const options = { env: { SHOPMUX_CALLER: 'test', ...env }, cwd: rig.home.root, timeout: ANSWER_MS };
    return finished(spawn(rig.home.wrapper('shop'), args, options), stdin);
  }

  it('runs or says why not, whatever its arguments, environment and input', async () => {
    const stdin = fc.oneof(fc.constant('pass'), word, fc.uint8Array(), fc.constant('('.repeat(100_000)));
    const args = fc.oneof(fc.constant([]), fc.array(word, { maxLength: 3 }));
    const property = fc.asyncProperty(args, environment, stdin, async (...input) => {
      const { status, stderr } = await call(...input);
      expect([0, 1, 2]).toContain(status);
      if (status) expect(stderr).toMatch(/browser-use: |\w+Error/);
      expect(stderr).not.toMatch(/browser-use: line \d|\.py", line/);
    });
    await fc.assert(property, runs(60));
    expect(() => readFileSync(rig.home.path('made'))).toThrow('ENOENT');
  }, 900_000);

  it('refuses a script that never ends, once it is past the limit', async () => {
    const script = `yes pass | "$0"`;
    const child = spawn('bash', ['-c', script, rig.home.wrapper('shop')], {
      env: { PATH: '/usr/bin:/bin', SHOPMUX_CALLER: 'test' },
    });
    expect(await finished(child)).toMatchObject({ status: 1, stderr: expect.stringContaining('over 32 MB') });
  });

  it('is let in by nothing but its ticket, and the door stays open after any line', async () => {
    const [port, secret] = readFileSync(rig.home.run('tickets', 'shop'), 'utf8').trim().split(' ');
    const cut = fc.nat(secret!.length - 1).map((length) => `${secret!.slice(0, length)} 1 name`);
    const line = fc.oneof(cut, fc.string({ unit: 'binary' }), fc.constant('x'.repeat(1e6)));
    await fc.assert(
      fc.asyncProperty(line, async (each) => {
        expect(await sendBytes(Number(port), `${each}\n`)).toMatch(/^(no .*\n)?$/);
      }),
      runs(60),
    );
    for (const pid of ['', '-1', '1e99', '../self']) {
      expect(await sendBytes(Number(port), `${secret} ${pid}\n`)).toMatch(/^no .*caller/);
    }
    expect(await call(['-c', 'print(1)'], {}, '')).toMatchObject({ status: 0, stdout: '1\n' });
  });
});
