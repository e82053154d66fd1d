import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runtimeProblem } from '../../app/engine/runtime.ts';
import { installBrowserUse } from '../support/installs.ts';
import { startRig } from '../support/rig.ts';
import { startSite } from '../support/site.ts';

it('runs on an operator’s own browser-use 0.13', async () => {
  const python = join(await installBrowserUse('0.13.8', ['browser-harness==0.1.9']), 'python');
  const [rig, site] = await Promise.all([
    startRig({ 'engine.python': python }),
    startSite({ '/': '<input aria-label=Note>' }),
  ]);
  const { stdout, stderr } = await rig
    .task('shop')
    .python(
      `new_tab("${site.url()}"); fill_input("Note", "50% off"); print(js("document.activeElement.value + document.title"))`,
    );
  expect([stdout, stderr, (await rig.engine()).version]).toEqual(['50% off\n', '', '0.1.9']);
  site.close();
  await rig.close();
}, 240_000);

it('is degraded, with the fix, on browser-use 0.12 or an interpreter that is not there', async () => {
  const rig = await startRig({ 'engine.python': join(await installBrowserUse('0.12.9', []), 'python') });
  await expect(rig.task('shop').cell()).rejects.toThrow(/degraded.*browser-use 0\.12\.9.*config set engine\.python/);
  expect(await runtimeProblem('/nonexistent/python')).toMatch(/ENOENT.*config set engine\.python/);
  rig.settings.set('engine.python', '');
  expect((await rig.task('shop').python('print(1)')).stdout).toBe('1\n');
  await rig.close();
}, 240_000);

it('reaps a 0.12-style daemon only if it names one of this home’s stores and its mux', async () => {
  const rig = await startRig();
  const mux = `ws://127.0.0.1:${rig.mux.endpoint.port}/client-1`;
  const daemon = (session: string, url: string) =>
    spawn(process.execPath, [
      '-e',
      'console.log(); setInterval(() => {}, 1e3)',
      '--',
      '-m',
      'browser_use.skill_cli.daemon',
      '--session',
      session,
      '--cdp-url',
      url,
    ]);
  const [ours, ...others] = [
    daemon('shop-0123abcd', mux),
    daemon('shopping-0123abcd', mux),
    daemon('shop-0123abcd', 'ws://127.0.0.1:1/client-1'),
  ];
  await Promise.all([ours!, ...others].map((each) => once(each.stdout, 'data')));
  await (await rig.engine()).adopt([{ id: 'shop', slug: 'shop' }]);
  await expect.poll(() => ours!.signalCode).toBe('SIGKILL');
  expect(others.map((each) => each.signalCode)).toEqual([null, null]);
  for (const each of others) each.kill();
  await rig.close();
});
