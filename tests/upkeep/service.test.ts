import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { Home } from '../../app/storage/home.ts';
import { launchdAgent } from '../../app/upkeep/service.ts';
import { temporaryFolder } from '../support/server.ts';
import { json } from './commands.ts';

const folder = temporaryFolder();
afterAll(() => rmSync(folder, { recursive: true, force: true }));

it.runIf(process.platform === 'linux')(
  'writes a systemd unit that keeps an odd path whole, and enables it',
  async () => {
    writeFileSync(join(folder, 'systemctl'), '#!/bin/sh\necho "$@" >"$HOME/told"\n', { mode: 0o755 });
    const env = { HOME: folder, PATH: `${folder}:${process.env.PATH}` };
    const { file } = await json(new Home(join(folder, '我的 "100%"')), ['service', 'install', '--port', '8123'], {
      env,
    });
    const unit = readFileSync(file, 'utf8');
    expect(file).toContain(join(folder, '.config/systemd/user/'));
    expect(unit).toContain(`Environment="SHOPMUX_HOME=${folder}/我的 \\"100%%\\""\n`);
    expect(unit).toContain('"serve" "--host" "127.0.0.1" "--port" "8123"');
    expect(readFileSync(join(folder, 'told'), 'utf8')).toBe(`--user enable ${basename(file, '.service')}\n`);
  },
);

it('keeps a path as text in a launchd agent', () => {
  const agent = launchdAgent('shopmux-1', { command: ['/R&D/<node>'], environment: {}, log: '/log' });
  expect(agent).toContain('<array><string>/R&#38;D/&#60;node&#62;</string></array>');
});
