import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { cacheFolder } from '../../app/platform/paths.ts';
import { Home } from '../../app/storage/home.ts';
import { SettingsFile } from '../../app/storage/settings.ts';
import { backUp } from '../../app/upkeep/backup.ts';
import { runningServer } from '../../app/upkeep/server-record.ts';
import { launchdAgent } from '../../app/upkeep/service.ts';
import { runCli, temporaryFolder } from '../support/server.ts';
import { json } from './commands.ts';

const folder = temporaryFolder();
afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe.runIf(process.platform === 'linux')('with a stand-in for systemctl', () => {
  const home = new Home(join(folder, '我的 "100%"'));
  const env = { HOME: folder, PATH: `${folder}:${process.env.PATH}`, https_proxy: 'http://127.0.0.1:9' };
  const told = (): string => readFileSync(join(folder, 'told'), 'utf8');
  const systemctl = `#!/bin/sh
echo "$@" >"$HOME/told"
case $2 in
is-active) test -e "$HOME/desktop" ;;
start) SHOPMUX_HOME='${home.root}' XDG_CACHE_HOME='${dirname(cacheFolder())}' \\
  sh -c "exec $(sed -n 's/^ExecStart=//p' "$HOME"/.config/systemd/user/*)" >/dev/null 2>&1 & ;;
esac
`;
  beforeAll(() => writeFileSync(join(folder, 'systemctl'), systemctl, { mode: 0o755 }));
  afterAll(() => runCli(home, ['stop']));

  it('writes a unit that keeps an odd path and the proxy whole, and enables it', async () => {
    const { file } = await json(home, ['service', 'install', '--port', '8123'], { env });
    const unit = readFileSync(file, 'utf8');
    expect(file).toContain(join(folder, '.config/systemd/user/'));
    expect(unit).toContain(`Environment="SHOPMUX_HOME=${folder}/我的 \\"100%%\\""\n`);
    expect(unit).toContain('Environment="https_proxy=http://127.0.0.1:9"\n');
    expect(unit).toContain('"serve" "--host" "127.0.0.1" "--port" "8123"');
    expect(unit).toContain('WantedBy=default.target');
    expect(told()).toBe(`--user enable ${basename(file, '.service')}\n`);
  });

  it('waits for the desktop where there is one', async () => {
    writeFileSync(join(folder, 'desktop'), '');
    const { file } = await json(home, ['service', 'install', '--port', '0'], { env });
    expect(readFileSync(file, 'utf8')).toContain('WantedBy=graphical-session.target');
  });

  it('gives a server back to the service that had started it', async () => {
    for (const key of ['skills.sync', 'upgrade.check'] as const) new SettingsFile(home).set(key, false);
    execFileSync('systemctl', ['--user', 'start'], { env, stdio: 'ignore' });
    const before = await vi.waitUntil(() => runningServer(home), 60_000);
    await backUp(home, join(folder, 'backup'));
    await json(home, ['restore', join(folder, 'backup')], { env });
    expect(told()).toMatch(/^--user start shopmux-/);
    expect(await runningServer(home)).toMatchObject({ pid: expect.toSatisfy((pid) => pid !== before.pid) });
  });
});

it('keeps a path as text in a launchd agent', () => {
  const agent = launchdAgent('shopmux-1', { command: ['/R&D/<node>'], environment: {}, log: '/log' });
  expect(agent).toContain('<array><string>/R&#38;D/&#60;node&#62;</string></array>');
});
