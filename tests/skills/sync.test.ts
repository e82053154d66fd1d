import { readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { readFolder } from '../../app/skills/trees.ts';
import { edit, installed, openSkills, Repository, skill, skillText } from '../support/skill-source.ts';

const refused = (why: string) => ({ outcome: 'refused', message: expect.stringContaining(why) });

describe('following the source', () => {
  it('takes a fix from where it was cloned, at the newest commit that touches the trees, and no other file', async () => {
    const { source, skills, home, sync, orders, taskSees } = await installed();
    expect(await sync()).toMatchObject({ outcome: 'current' });
    expect(skills.status()).toMatchObject({ source: source.dir, active: { origin: 'bundled' }, canRollBack: false });

    const fix = source.release({ ...skill('orders', 'fixed'), 'knowledge/站点 二.md': '新的' });
    source.commit({ 'app/big.ts': 'not a skill' });
    expect(await sync()).toMatchObject({ outcome: 'updated' });
    expect(skills.status().active).toEqual({ origin: 'synced', commit: fix });
    expect([orders(), taskSees('knowledge/站点 二.md')]).toEqual([skillText('fixed'), '新的']);
    expect(skills.library().skills(true)).toEqual([{ name: 'orders', description: 'Says fixed', source: 'synced' }]);

    const held = new Repository(home.path('sync/source.git')).git(['cat-file', '--batch-check', '--batch-all-objects']);
    expect(held).toContain(source.git(['rev-parse', 'HEAD:knowledge/site.md']));
    expect(held).not.toContain(source.git(['rev-parse', 'HEAD:app/big.ts']));
  });

  it('drops a removed or renamed skill, and never overwrites the user’s own', async () => {
    const { source, skills, sync, orders } = await installed();
    source.release(skill('ads', 'ads'));
    await sync();
    skills.saveFile('skills/orders/SKILL.md', skillText('mine'));
    skills.saveFile('skills/tax/SKILL.md', skillText('my tax'));
    source.release({
      'skills_v2/ads': null,
      ...skill('adverts', 'ads'),
      ...skill('orders', 'new'),
      ...skill('tax', 'theirs'),
    });
    await sync();
    expect(skills.library().skills(true)).toEqual([
      { name: 'adverts', description: 'Says ads', source: 'synced' },
      { name: 'orders', description: 'Says mine', source: 'user' },
      { name: 'tax', description: 'Says my tax', source: 'user' },
    ]);
    skills.removeFile('skills/orders/SKILL.md');
    expect(orders()).toBe(skillText('new'));
  });

  it('follows a branch named in the setting or in the URL, from a server that cannot filter', async () => {
    const { source, settings, sync, orders } = await installed();
    source.git(['config', 'uploadpack.allowFilter', 'false']);
    for (const branch of ['beta', 'next']) {
      source.git(['switch', '--create', branch]);
      source.release(skill('orders', branch));
    }
    source.git(['switch', 'main']);
    settings.set('skills.source', `git+${pathToFileURL(source.dir).href}#beta`);
    await sync();
    expect(orders()).toBe(skillText('beta'));
    settings.set('skills.branch', 'next');
    await sync();
    expect(orders()).toBe(skillText('next'));
    settings.set('skills.branch', 'absent');
    expect(await sync()).toMatchObject({ outcome: 'failed', message: expect.stringContaining('absent') });
  });

  it('checks at most daily, and not at all when switched off', async () => {
    const { source, skills, settings, orders } = await installed();
    // Changes take turns, so once this one is through, so is the check before it.
    const daily = () => (skills.checkDaily(), skills.unpin());
    onTestFinished(() => void vi.useRealTimers());
    source.release(skill('orders', 'monday'));
    await daily();
    source.release(skill('orders', 'tuesday'));
    await daily();
    expect(orders()).toBe(skillText('monday'));

    vi.setSystemTime(Date.now() + 25 * 3_600_000);
    settings.set('skills.sync', false);
    await daily();
    await expect(skills.syncNow()).rejects.toThrow('Sync is off');
    expect(orders()).toBe(skillText('monday'));
    settings.set('skills.sync', true);
    await daily();
    expect(orders()).toBe(skillText('tuesday'));
  });

  it('serves the bundled trees, and says so, where the origin is unknown', async () => {
    const { skills, orders } = await openSkills(Repository.create().dir);
    expect(skills.status().source).toBeNull();
    await expect(skills.syncNow()).rejects.toThrow('config set skills.source');
    expect(orders()).toBe(skillText('first'));
  });
});

describe('versions', () => {
  it('refuses a commit from before the build, and a later one that lacks the build’s fix', async () => {
    const source = Repository.create();
    source.release(skill('orders', 'built'));
    const { sync, orders } = await openSkills(await source.install());
    source.git(['reset', '--hard', 'HEAD~']);
    expect(await sync()).toMatchObject(refused('older than the skills in this build'));
    source.release(skill('ads', 'ads'), '2090-01-01T00:00:00Z');
    expect(await sync()).toMatchObject(refused('lacks their changes'));
    expect(orders()).toBe(skillText('built'));
  });

  it('judges an unrelated repository by date', async () => {
    const { settings, sync, orders } = await installed();
    const other = Repository.create('2001-01-01T00:00:00Z');
    other.release(skill('orders', 'old'), '2001-01-02T00:00:00Z');
    settings.set('skills.source', other.dir);
    expect(await sync()).toMatchObject(refused('older'));
    other.release(skill('orders', 'new'));
    await sync();
    expect(orders()).toBe(skillText('new'));
  });

  it('refuses skills for another product or engine version, and sets them aside when the engine changes', async () => {
    const { source, root, home, skills, sync, orders } = await installed();
    const needing = (shopmux: string, engine: string) => ({
      'skills_v2/requires.json': JSON.stringify({ shopmux, engine }),
    });
    source.release({ ...skill('orders', 'new'), ...needing('^2', '*') });
    expect(await sync()).toMatchObject(refused('need shopmux ^2, and this copy has 1.2.0'));
    source.release(needing('^1', '>=0.2'));
    expect(await sync()).toMatchObject(refused('need engine >=0.2, and this copy has 0.1.13'));
    expect(orders()).toBe(skillText('first'));

    source.release(needing('^1', '>=0.1.10'));
    expect(await sync()).toMatchObject({ outcome: 'updated' });
    await skills.close();
    const later = await openSkills(root, home, '0.1.9');
    expect(later.orders()).toBe(skillText('first'));
    expect(later.skills.status().problems.map(String)).toEqual([expect.stringContaining('need engine >=0.1.10')]);
  });

  it('after an upgrade keeps a synced version that is still newer, and drops one that the build overtook', async () => {
    const { source, home, skills, sync } = await installed();
    source.release(skill('orders', 'second'));
    const secondBuild = await source.install();
    source.release(skill('orders', 'third'));
    await sync();
    await skills.close();
    const second = await openSkills(secondBuild, home);
    expect(second.orders()).toBe(skillText('third'));
    await second.skills.close();

    source.release(skill('orders', 'fourth'));
    const fourth = await openSkills(await source.install(), home);
    expect(fourth.orders()).toBe(skillText('fourth'));
    expect(fourth.skills.status()).toMatchObject({ active: { origin: 'bundled' }, canRollBack: false });
  });

  it('rolls back step by step, and stays there until the source has something newer', async () => {
    const { source, skills, home, sync, orders } = await installed();
    for (const body of ['second', 'third']) {
      source.release(skill('orders', body));
      await sync();
    }
    await skills.rollBack();
    expect(await sync()).toMatchObject({ outcome: 'current', message: expect.stringContaining('You rolled back') });
    expect(orders()).toBe(skillText('second'));
    await skills.rollBack();
    expect(orders()).toBe(skillText('first'));
    expect(readdirSync(home.path('sync/trees'))).toEqual([]);
    await expect(skills.rollBack()).rejects.toThrow('nothing before them');
    source.release(skill('orders', 'fourth'));
    await sync();
    expect(orders()).toBe(skillText('fourth'));
  });

  it('stays on a pinned commit, and saves no pin that it could not take', async () => {
    const { source, skills, sync, orders } = await installed();
    const built = source.git(['rev-parse', 'HEAD']);
    const second = source.release(skill('orders', 'second'));
    source.release(skill('orders', 'third'));
    await sync();
    await expect(skills.pin('0123456789')).rejects.toThrow('no commit 0123456789');
    await expect(skills.pin('--all')).rejects.toThrow('hex digits');
    expect(skills.status().pinned).toBeNull();

    await skills.pin(second.slice(0, 8));
    await sync();
    expect(orders()).toBe(skillText('second'));
    await expect(skills.rollBack()).rejects.toThrow('unpin');
    expect((await skills.pin(built)).active).toEqual({ origin: 'bundled', commit: built });
    await skills.unpin();
    await sync();
    expect(orders()).toBe(skillText('third'));

    source.git(['reset', '--hard', second]);
    expect(await sync()).toMatchObject(refused('older than the skills in use'));
  });

  it('lets a task keep its version through a sync, an edit and a restart, and prunes it afterwards', async () => {
    const { source, root, home, skills, sync } = await installed();
    const began = skills.snapshots.hold('long');
    expect(skills.snapshots.hold('short')).toEqual(began);
    source.release(skill('orders', 'second'));
    await sync();
    edit(home.root, { 'knowledge/site.md': 'Mine.' });
    skills.snapshots.release('short');
    expect(skills.snapshots.hold('crashed').version).toMatch(/^synced-[0-9a-f]{10}-[0-9a-f]{8}$/);
    await skills.close();

    const restarted = (await openSkills(root, home)).skills;
    restarted.snapshots.releaseAllBut(['long']);
    expect(restarted.snapshots.hold('long')).toEqual(began);
    expect(readdirSync(home.path('snapshots/copies'))).toEqual([began.version]);
    expect(readFolder(began.dir)).toEqual(
      new Map([
        ['knowledge/site.md', Buffer.from('The site.\n')],
        ['skills/orders/SKILL.md', Buffer.from(skillText('first'))],
      ]),
    );
    restarted.snapshots.release('long');
    expect(readdirSync(home.path('snapshots/copies'))).toEqual([]);
  });
});
