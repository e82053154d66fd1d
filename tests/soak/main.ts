// `npm run soak -- [stores] [jobs] [seed] [workers]`. See docs/soak.md.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { productRoot } from '../../app/platform/paths.ts';
import { Home } from '../../app/storage/home.ts';

const Arguments = z.object({
  stores: z.coerce.number().int().min(2).max(200).default(30),
  tasks: z.coerce.number().int().min(1).max(100_000).default(1000),
  seed: z.string().default('1'),
  workers: z.coerce.number().int().min(0).max(10).default(2),
});
/** With processes and mounts of its own, whatever is found was left by this run, and all of it goes when the run ends. */
const UNSHARE = [
  ...'--pdeathsig KILL unshare --mount --pid --fork --kill-child --mount-proc'.split(' '),
  ...(process.getuid?.() === 0 ? [] : ['--map-root-user']),
];
/** The product, Node and the user's cache may themselves be under /tmp. Each is held open across the mount. */
const KEPT = [productRoot, resolve(process.execPath, '../..'), homedir()].filter((path) => path.startsWith('/tmp/'));
const OWN_TMP = [
  ...KEPT.map((_, at) => `exec 1${at}<"$KEPT${at}"`),
  'mount -t tmpfs tmpfs /tmp',
  ...KEPT.map((_, at) => `mount --no-canonicalize -o X-mount.mkdir --rbind /proc/self/fd/1${at} "$KEPT${at}"`),
].join(' && ');

function unshared(script: string, args: string[] = []): number | null {
  const kept = Object.fromEntries(KEPT.map((path, at) => [`KEPT${at}`, path]));
  const env = { ...process.env, ...kept, TMPDIR: '/tmp', SOAK_UNSHARED: '1' };
  const stdio = args.length ? 'inherit' : 'ignore';
  return spawnSync('setpriv', [...UNSHARE, 'bash', '-c', script, 'bash', ...args], { cwd: productRoot, env, stdio })
    .status;
}

const [stores, tasks, seed, workers] = process.argv.slice(2);
const parsed = Arguments.safeParse({ stores, tasks, seed, workers });
if (!parsed.success) {
  console.error(`Usage: npm run soak -- [stores] [jobs] [seed] [workers]\n${z.prettifyError(parsed.error)}`);
  process.exit(2);
}
const isUnshared = process.env.SOAK_UNSHARED === '1';
if (!isUnshared && unshared(OWN_TMP) === 0) {
  const again = [process.execPath, '--import', 'tsx', ...process.argv.slice(1)];
  // The shell stays, to collect orphans.
  process.exit(unshared(`${OWN_TMP} && "$@"; exit $?`, again) ?? 1);
}

const home = new Home(mkdtempSync(join(tmpdir(), 'shopmux-soak-')));
if (isUnshared) {
  const size = `size=${100 + 30 * parsed.data.stores + Math.ceil(parsed.data.tasks / 5)}m`;
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', size, 'tmpfs', home.root], { stdio: 'inherit' }).status) process.exit(1);
} else {
  console.log('No volume can be mounted here, so the disk is not filled and /tmp is not checked.');
}
// Loaded only here, so that a run does not load it twice.
const { Soak } = await import('./soak.ts');
const soak = await Soak.start({ ...parsed.data, home, isUnshared });
const isClean = await soak.run();
if (!isUnshared) rmSync(home.root, { recursive: true, force: true });
process.exit(isClean ? 0 : 1);
