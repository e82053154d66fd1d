import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { afterAll, expect, it } from 'vitest';
import { listInside, removeDrafts, saveInside } from '../../app/platform/workspace.ts';

const root = mkdtempSync(join(tmpdir(), 'shopmux-workspace-'));
afterAll(() => rmSync(root, { recursive: true }));

it('leaves no part of a report under its name when the process is killed while saving it', async () => {
  const workspace = join(root, 'killed');
  const downloads = join(workspace, 'downloads');
  await saveInside(workspace, 'downloads', 'earlier.csv', Readable.from(['whole']));
  const module = new URL('../../app/platform/workspace.ts', import.meta.url).href;
  const program = `await (await import(process.argv[1])).saveInside(process.argv[2], 'downloads', 'orders.csv', process.stdin)`;
  const child = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', program, module, workspace]);
  const part = 'order,total\n1,10\n';
  child.stdin.write(part);
  const sizes = () => readdirSync(downloads).map((name) => statSync(join(downloads, name)).size);
  await expect.poll(sizes, { timeout: 30_000 }).toContain(part.length);
  child.kill('SIGKILL');
  await once(child, 'exit');

  expect(await listInside(workspace)).toEqual([{ path: 'downloads/earlier.csv', bytes: 5 }]);
  removeDrafts(workspace);
  expect(readdirSync(downloads)).toEqual(['earlier.csv']);
});

it('gives each of several files of one name, saved at once, a name of its own', async () => {
  const texts = ['first', 'second', 'third'];
  const paths = await Promise.all(texts.map((text) => saveInside(root, 'reports', 'ads.csv', Readable.from([text]))));
  expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual(texts);
  expect(paths.map((path) => basename(path)).sort()).toEqual(['ads (2).csv', 'ads (3).csv', 'ads.csv']);
  expect(readdirSync(join(root, 'reports'))).toHaveLength(3);
});
