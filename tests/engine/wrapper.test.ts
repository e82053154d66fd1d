import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { renewWrappers, WRAPPER_FORMAT } from '../../app/engine/wrapper.ts';
import { finished, type Rig, startRig } from '../support/rig.ts';
import { type Site, startSite } from '../support/site.ts';

let rig: Rig;
let site: Site;

/** As a person would run it, outside any task. */
function shell(script: string, env: Record<string, string> = {}) {
  const PATH = `${dirname(rig.home.wrapper('shop'))}:${rig.home.path('bin', '_guard')}:/usr/bin:/bin`;
  return finished(spawn('bash', [], { env: { PATH, ...env }, cwd: rig.home.root }), script);
}

beforeAll(async () => {
  rig = await startRig();
  site = await startSite({ '/slow': (_, response) => setTimeout(() => response.end('<title>slow</title>'), 5500) });
  await (await rig.engine()).adopt(['shop', 'rival'].map((slug) => ({ id: slug, slug })));
});
afterAll(async () => {
  await rig.close();
  site.close();
});

describe('the wrapper', () => {
  it('has its header, and holds no secret', () => {
    const text = readFileSync(rig.home.wrapper('shop'), 'utf8');
    expect(text.split('\n').slice(1, 3)).toEqual([
      '# Auto-generated browser-use wrapper for store: shop',
      '# shopmux-wrapper-format: 2',
    ]);
    expect(text).not.toContain(readFileSync(rig.home.run('tickets', 'shop'), 'utf8').trim().split(' ')[1]);
    expect(WRAPPER_FORMAT).toBe(2);
  });

  it('gives each call fresh globals, its own directory, streams and exit status, and the task’s session', async () => {
    const task = rig.task('shop');
    const { stdout, stderr } = await task.bash(`
      BH_HOME=/elsewhere BH_TELEMETRY=1 browser-use <<'PY'
kept = 1
print(os.environ["BU_NAME"], os.environ["BH_TELEMETRY"], os.environ["BH_HOME"] == os.environ["SHOPMUX_TASK_DIR"], "价格 $HOME")
PY
      mkdir sub; cd sub; echo 'raise SystemExit(9)' >json.py
      echo in | browser-use -c 'print("kept" in globals(), os.path.basename(os.getcwd()), input()); open("f", "w").write("left open"); sys.exit(7)'
      echo "status $? $(cat f)"
      printf '\\xef\\xbb\\xbfprint("bom")\\r\\n1 / 0\\r\\n' | browser-use; echo "status $?"`);
    expect(stdout.split('\n')).toEqual([
      `shop-${task.taskId.slice(0, 8)} 0 True 价格 $HOME`,
      'False sub in',
      'status 7 left open',
      'bom',
      'status 1',
      '',
    ]);
    expect(stderr).toMatch(/line 2, in <module>\n +1 \/ 0\n[^]*ZeroDivisionError/);
    expect(rig.browsers.state('shop')).toBe('none');
  });

  it.each([
    ['BU_CDP_WS=ws://127.0.0.1:1 browser-use -c 1', 'BU_CDP_WS is set'],
    ['BU_NAME=rival-aux browser-use -c 1', 'BU_NAME is set'],
    ['BU_CDP_URL= browser-use -c 1', 'BU_CDP_URL is set'],
    ['browser-use --cdp-url=http://127.0.0.1:1 -c 1', '--cdp-url is refused'],
    ['browser-use -c 1 --connect', '--connect is refused'],
    ['browser-use --profile Default', '--profile is refused'],
    ['browser-use --mcp', '--mcp is refused'],
    ['browser-use --cli-mcp', '--cli-mcp is refused'],
    ['browser-use --update -y', 'pins the engine'],
    ['browser-use install', 'pins the engine'],
    ['browser-use cloud connect', 'cloud browsers'],
    ['browser-use --session rival-aux -c 1', 'session rival-aux is refused'],
    ['browser-use --session= -c 1', 'is refused'],
    ['browser-use open https://example.com', "browser-use <<'PY'"],
    ['browser-use state', "browser-use <<'PY'"],
    ['SHOPMUX_TASK=1 SHOPMUX_TASK_STORE=rival browser-use -c 1', 'Stores never mix'],
    ...['browseruse', 'bu', 'browser', 'browser-use-tui', 'browser-harness'].map((name) => [name, 'refused']),
  ])('refuses %s', async (command, reason) => {
    const { status, stderr } = await shell(`${command} </dev/null`);
    expect([status === 0, stderr]).toEqual([false, expect.stringContaining(reason)]);
  });

  it('starts one daemon for simultaneous cold calls, takes long texts and slow pages, and has a signed-out aux session', async () => {
    const { stdout, stderr } = await rig.task('shop').bash(`
      for n in 1 2 3; do browser-use -c 'page_info(); import transport; print(transport._ask({"meta": "ping"})["pid"])' >>daemons & done; wait
      browser-use -c 'print(len(list_tabs()), js("\\"" + "价" * 200000 + "\\".length"))'
      sort -u daemons | wc -l
      browser-use -c 'new_tab("${site.url('/slow')}"); js("document.cookie = \\"a=1\\""); print(page_info()["title"])'
      browser-use --session shop-aux -c 'goto_url("${site.url('/aux')}"); print(repr(js("document.cookie")))'
      BU_NAME=shop-aux browser-use -c 'print(page_info()["title"])'
      browser-use --reload; browser-use -c 'print(page_info()["title"], js("document.cookie"))'`);
    expect([stdout, stderr]).toEqual(["1 200000\n1\nslow\n''\n/aux\nslow a=1\n", '']);
    expect(site.got('/slow').length).toBe(1);
  });

  it('gives each thread and fork of a script its own answers, and says when its daemon went between two commands', async () => {
    const { stdout, stderr } = await rig.task('shop').python(`
import concurrent.futures, multiprocessing, subprocess
js("0")
with multiprocessing.get_context("fork").Pool(2) as pool: print(pool.map(js, "1234"))
with concurrent.futures.ThreadPoolExecutor(4) as pool: print(list(pool.map(js, "5678")))
subprocess.run([sys.executable, os.environ["SHOPMUX_ENGINE"] + "/call.py", "reload", ""])
try: js("0")
except RuntimeError as error: print(error)
print(js("9"))`);
    expect([stdout, stderr]).toEqual([
      '[1, 2, 3, 4]\n[5, 6, 7, 8]\nThe connection to the browser was lost, and this command was not sent.\n9\n',
      '',
    ]);
  });

  it('never sends a command to another tab when its own has closed, and prints what was blocked', async () => {
    const { stdout, stderr } = await rig.task('shop').python(`
goto_url("${site.url('/first')}")
js("void open('/popup')")
while len(list_tabs()) < 2: wait(0.05)
switch_tab([tab for tab in list_tabs() if "/first" not in tab["url"]][0])
js("setTimeout(close, 50)")
while len(list_tabs()) > 1: wait(0.05)
try: js("fetch('/misplaced')")
except RuntimeError as error: print(error)
js("fetch('/json/version').catch(() => {})")
print(page_info()["title"])`);
    expect(stdout).toMatch(/^The tab has closed, so this command was not sent.*\n\/first\n$/);
    expect(stderr).toContain('[shopmux] Blocked');
    expect(site.got('/misplaced')).toEqual([]);
  });

  it('ends a call with its caller, and cuts one off at its time limit', async () => {
    rig.settings.set('engine.callSeconds', 2);
    const { stdout, stderr } = await rig.task('shop').bash(`
      browser-use -c 'open("pid", "w").write(str(os.getpid())) and open("up", "w"); time.sleep(60)' & caller=$!
      until [ -s pid ]; do sleep 0.05; done; kill -9 $caller; wait
      while [ -d "/proc/$(cat pid)" ]; do sleep 0.05; done
      browser-use -c 'print("once")
while True: pass'; echo "status $?"`);
    rig.settings.set('engine.callSeconds', 300);
    expect([stdout, stderr]).toEqual(['once\nstatus 124\n', expect.stringContaining('cut off after 2 s')]);
  });
});

describe('outside any task', () => {
  const title = `browser-use -c 'print(page_info()["title"])'`;

  it('gives each caller one task that keeps its tab, even with a dead proxy set', async () => {
    const deadProxy = Object.fromEntries(
      ['http_proxy', 'HTTP_PROXY', 'all_proxy', 'https_proxy'].map((name) => [name, 'http://127.0.0.1:1']),
    );
    const caller = (path: string) =>
      shell(
        `browser-use -c 'goto_url("${site.url(path)}")'; ${title}; echo "$(${title}; :)"; timeout 60 ${title}; bash -c "${title.replaceAll('"', '\\"')}; :"; ${title}`,
        { ...deadProxy, NO_PROXY: '' },
      );
    const [a, b] = await Promise.all([caller('/a'), caller('/b')]);
    expect([a.stdout, b.stdout, a.stderr]).toEqual(['/a\n'.repeat(5), '/b\n'.repeat(5), '']);
    expect(rig.outsideTasks.length).toBe(2);
  });

  it('ends the caller’s daemon and detached children with the task', async () => {
    const marker = join(rig.home.root, 'beat');
    const beat = `import subprocess; subprocess.Popen(["setsid", "sh", "-c", "while :; do echo >>beat; sleep 0.05; done"], stdout=-3, stderr=-3)`;
    const { stdout } = await shell(`browser-use -c '${beat}; page_info(); print(os.environ["SHOPMUX_TASK_DIR"])'`);
    await expect.poll(() => existsSync(marker)).toBe(true);
    await rig.outsideTasks.at(-1)!.end();
    await expect.poll(() => existsSync(stdout.trim())).toBe(false);
    rmSync(marker);
    await shell('sleep 0.3');
    expect(existsSync(marker)).toBe(false);
  });

  it('says so when the server is down', async () => {
    await (await rig.engine()).close();
    expect(await shell(title)).toMatchObject({ status: 1, stderr: expect.stringContaining('server is not running') });
  });
});

describe('the boot clean-up', () => {
  const header = (slug: string, format?: number) =>
    `#!/bin/bash\n# Auto-generated browser-use wrapper for store: ${slug}\n${format ? `# shopmux-wrapper-format: ${format}\n` : ''}old\n`;

  it('renews older wrappers, and leaves current, newer and foreign ones; a launch renews any but a foreign one', async () => {
    const before = {
      none: header('none'),
      lower: header('lower', 1),
      same: header('same', 2),
      higher: header('higher', 3),
      mine: 'my own\n',
      gone: header('gone', 1),
    };
    for (const [slug, text] of Object.entries(before)) {
      mkdirSync(dirname(rig.home.wrapper(slug)));
      writeFileSync(rig.home.wrapper(slug), text);
    }
    renewWrappers(rig.home, ['none', 'lower', 'same', 'higher', 'mine', 'missing']);
    const isFresh = (slug: string) => readFileSync(rig.home.wrapper(slug), 'utf8').includes('BU_CDP_WS');
    expect(['none', 'lower', 'missing', 'same', 'higher', 'mine'].map(isFresh)).toEqual([
      true,
      true,
      true,
      false,
      false,
      false,
    ]);
    expect(existsSync(rig.home.wrapper('gone'))).toBe(false);

    await (await rig.task('higher').cell()).close();
    expect(isFresh('higher')).toBe(true);
    await expect(rig.task('mine').cell()).rejects.toThrow('not a wrapper that shopmux wrote');
    expect(readFileSync(rig.home.wrapper('mine'), 'utf8')).toBe('my own\n');
  });
});
