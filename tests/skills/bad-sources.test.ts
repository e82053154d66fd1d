import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { SyncStatus } from '../../app/contract/skills.ts';
import { productRoot } from '../../app/platform/paths.ts';
import { withoutCredentials } from '../../app/skills/git.ts';
import { readFolder } from '../../app/skills/trees.ts';
import { type Edits, edit, installed, openSkills, scratch, skill, skillText } from '../support/skill-source.ts';

afterEach(() => void vi.unstubAllEnvs());

async function serve(listener: RequestListener): Promise<string> {
  vi.stubEnv('no_proxy', '127.0.0.1');
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function onGoodTree() {
  const copy = await installed();
  const good = copy.source.release(skill('orders', 'good'));
  await copy.sync();
  return { ...copy, good };
}

it('keeps the last good tree in use, and says why, whatever is wrong with a commit', async () => {
  const { source, skills, sync, orders, good } = await onGoodTree();
  const listing = (line: string) => () =>
    source.commit({ 'skills_v2/MANIFEST.txt': `orders/SKILL.md\nrequires.json\n${line}\n` });
  const release = (edits: Edits) => () => source.release(edits);
  const many = (count: number, text: string) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`knowledge/${index}.md`, text]));
  const faults: [string, () => void][] = [
    ['"../package.json", which is not a plain path', listing('../package.json')],
    ['"/tmp/file", which is not a plain path', listing('/tmp/file')],
    ['skills_v2/orders/gone.md is in the manifest, but missing', listing('orders/gone.md')],
    ['it has no knowledge/MANIFEST.txt', () => source.commit({ 'knowledge/MANIFEST.txt': null })],
    ['lists no skill', release({ 'skills_v2/orders': null })],
    ['have no requires.json', release({ 'skills_v2/requires.json': null })],
    ['orders/SKILL.md is malformed', release({ 'skills_v2/orders/SKILL.md': 'No front matter' })],
    [
      'site-rules.json is malformed',
      release({ 'skills_v2/orders/site-rules.json': '{"sites":[{"name":"a","match":["a b"]}]}' }),
    ],
    ['done.json is malformed', release({ 'skills_v2/orders/done.json': '{"criteria":[]}' })],
    ['the limit is 2000', () => source.commit(many(2001, 'x'))],
    ['larger than 20 MB', release(many(11, 'x'.repeat(2_000_000)))],
    ['knowledge/site.md is larger than the 2 MB', () => source.commit({ 'knowledge/site.md': 'x'.repeat(3_000_000) })],
    [
      'skills_v2/orders/link.md is a symlink',
      () => {
        symlinkSync('../../package.json', join(source.dir, 'skills_v2/orders/link.md'));
        listing('orders/link.md')();
      },
    ],
    [
      'skills_v2/module is a symlink or a submodule',
      () => {
        source.git(['update-index', '--add', '--cacheinfo', `160000,${good},skills_v2/module`]);
        source.git(['commit', '--message=Submodule']);
      },
    ],
  ];
  for (const [message, commit] of faults) {
    edit(source.dir, skill('orders', 'bad'));
    commit();
    expect(await sync()).toMatchObject({ outcome: 'refused', message: expect.stringContaining(message) });
    expect([skills.status().active.commit, orders()]).toEqual([good, skillText('good')]);
    source.git(['reset', '--hard', good]);
  }
});

it('runs no hook, filter or fetched file, whatever the user’s git configuration says', async () => {
  const { source, skills, sync, taskSees } = await installed();
  const user = scratch();
  const script = `#!/bin/sh\ntouch '${user}/ran'\n`;
  const hooks = ['reference-transaction', 'post-checkout', 'pre-commit'].map((hook) => `hooks/${hook}`);
  edit(user, {
    ...Object.fromEntries(hooks.map((hook) => [hook, script])),
    '.gitconfig': `[core]\nhooksPath = ${user}/hooks\n[filter "x"]\nsmudge = touch '${user}/ran'\n[commit]\ngpgSign = true\n`,
  });
  for (const hook of hooks) chmodSync(join(user, hook), 0o755);
  vi.stubEnv('HOME', user);
  source.release({ '.gitattributes': '* filter=x ident\n', 'skills_v2/orders/install.sh': `${script}# $Id$\n` });
  expect(await sync()).toMatchObject({ outcome: 'updated' });
  await skills.notes.save('store', 'topic', 'text', 'Ann');
  expect(taskSees('skills/orders/install.sh')).toBe(`${script}# $Id$\n`);
  expect(existsSync(join(user, 'ran'))).toBe(false);
});

it('reaches the source with the user’s own SSH command, even if their git prefers the old protocol', async () => {
  const { source, settings, sync, orders } = await installed();
  const user = scratch();
  edit(user, {
    // Runs here what it is asked to run on the host.
    ssh: '#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n',
    '.gitconfig': '[core]\nsshCommand = sh ~/ssh\n[ssh]\nvariant = ssh\n[protocol]\nversion = 0\n',
  });
  vi.stubEnv('HOME', user);
  source.release(skill('orders', 'private'));
  settings.set('skills.source', `git@127.0.0.1:${source.dir}`);
  expect([await sync(), orders()]).toMatchObject([{ outcome: 'updated' }, skillText('private')]);
});

it('follows a source that is itself a shallow clone', async () => {
  const { source, settings, sync, orders } = await installed();
  source.release(skill('orders', 'newest'));
  const shallow = scratch();
  source.git(['clone', '--depth=1', '--config=uploadpack.allowFilter=true', `file://${source.dir}`, shallow]);
  settings.set('skills.source', shallow);
  expect([await sync(), orders()]).toMatchObject([{ outcome: 'updated' }, skillText('newest')]);
});

it('fails without a prompt where a password is wanted, and neither shows nor stores one from the URL', async () => {
  const { settings, skills, home, sync, orders } = await onGoodTree();
  const host = await serve((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
  for (const credentials of ['', 'hunter2@', 'ann:hunter2@']) {
    settings.set('skills.source', `http://${credentials}${host}/skills.git`);
    expect(await sync()).toMatchObject({ outcome: 'failed', message: expect.stringContaining(`${host}/skills.git`) });
    expect(JSON.stringify(skills.status())).not.toContain('hunter2');
  }
  expect([...readFolder(home.path('sync')).values()].join()).not.toContain('hunter2');
  expect(orders()).toBe(skillText('good'));
});

it.each([
  ['https://ann:p@ss@host.example/a.git', 'https://host.example/a.git'],
  ["access 'https://host.example/a.git?token=abc': no", "access 'https://host.example/a.git': no"],
  ['git+ssh://git:pass@host.example/a.git', 'git+ssh://git@host.example/a.git'],
  ['git@host.example:a/b.git', 'git@host.example:a/b.git'],
])('shows %s without credentials', (text, shown) => {
  expect(withoutCredentials(text)).toBe(shown);
});

it('lets a task start, and the server stop with no git left running, while the source does not answer', async () => {
  const { settings, skills, orders } = await onGoodTree();
  let [asked, hungUp] = [false, false];
  const host = await serve(({ socket }) => {
    asked = true;
    socket.on('close', () => (hungUp = true));
  });
  settings.set('skills.source', `http://${host}/skills.git`);
  skills.checkDaily();
  await expect.poll(() => asked).toBe(true);
  expect(orders()).toBe(skillText('good'));
  await skills.close();
  await expect.poll(() => hungUp).toBe(true);
});

it('survives a kill in mid-sync with the last good tree, and syncs again', async () => {
  const { source, root, home, settings, skills } = await onGoodTree();
  await skills.close();
  let asked = false;
  settings.set('skills.source', `http://${await serve(() => (asked = true))}/skills.git`);
  const program = `
    import { SkillSync } from './app/skills/sync.ts';
    import { Home } from './app/storage/home.ts';
    import { SettingsFile } from './app/storage/settings.ts';
    const home = new Home(${JSON.stringify(home.root)});
    const sync = new SkillSync({ home, settings: new SettingsFile(home), root: ${JSON.stringify(root)}, engineVersion: () => '0.1.13' });
    await sync.check(new AbortController().signal);`;
  const child = spawn(process.execPath, ['--import=tsx', '--input-type=module', '--eval', program], {
    cwd: productRoot,
    detached: true,
  });
  await expect.poll(() => asked).toBe(true);
  process.kill(-Number(child.pid), 'SIGKILL');
  await once(child, 'exit');
  edit(home.root, {
    'sync/source.git/refs/source/tip.lock': '',
    'sync/trees/.half-written/skills/orders/SKILL.md': '',
  });

  const after = await openSkills(root, home);
  expect(SyncStatus.parse(after.skills.status()).lastCheck).toMatchObject({
    outcome: 'failed',
    message: expect.stringContaining('interrupted'),
  });
  expect(after.orders()).toBe(skillText('good'));
  expect(readdirSync(home.path('sync/trees'))).toHaveLength(1);
  settings.set('skills.source', '');
  source.release(skill('orders', 'better'));
  await after.sync();
  expect(after.orders()).toBe(skillText('better'));
});

it('sets aside a synced tree that was damaged on disk, and fetches it again', async () => {
  const { root, home, skills } = await onGoodTree();
  await skills.close();
  const { versions } = JSON.parse(readFileSync(home.path('sync/state.json'), 'utf8'));
  rmSync(home.path('sync/trees', versions[0].digest, 'knowledge/site.md'));
  const after = await openSkills(root, home);
  expect(after.skills.status().lastCheck?.message.toString()).toContain('damaged on disk');
  expect(after.orders()).toBe(skillText('first'));
  await after.sync();
  expect(after.orders()).toBe(skillText('good'));
});

it('names a skill that the manifest leaves out, at every check', async () => {
  const { source, sync } = await onGoodTree();
  const message = expect.stringContaining('does not list them: skills_v2/returns/SKILL.md.');
  source.commit(skill('returns', 'new'));
  expect(await sync()).toMatchObject({ outcome: 'refused', message });
  source.commit(skill('orders', 'better'));
  expect(await sync()).toMatchObject({ outcome: 'updated', message });
  expect(await sync()).toMatchObject({ outcome: 'refused', message });
  source.release({});
  expect(await sync()).toMatchObject({ outcome: 'updated', message: expect.not.stringContaining('Not synced') });
});
