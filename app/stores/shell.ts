import { chmodSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import type { IPty } from 'node-pty';
import { log } from '../platform/log.ts';
import { assetPath } from '../platform/paths.ts';
import { killTree, recordOf } from '../platform/processes.ts';

/** Always bash, which the wrapper needs anyway: only its own start-up file can keep the wrapper first on PATH. */
export const BASH_ARGUMENTS: string[] = ['--rcfile', assetPath('stores/shell.bashrc')];

function loadPty(): typeof import('node-pty') {
  const require = createRequire(import.meta.url);
  if (process.platform === 'darwin') {
    // node-pty ships this program without its executable bit.
    const helper = require.resolve(`node-pty/prebuilds/darwin-${process.arch}/spawn-helper`);
    if (!(statSync(helper).mode & 0o111)) chmodSync(helper, 0o755);
  }
  return require('node-pty');
}

/** `end` kills the shell with everything that it started. */
export function openTerminal(env: Record<string, string>): { terminal: IPty; end: () => void } {
  const terminal = loadPty().spawn('bash', BASH_ARGUMENTS, { name: 'xterm-256color', cwd: homedir(), env });
  const record = recordOf(terminal.pid);
  const end = (): void =>
    void record.then((shell) => shell && killTree(shell)).catch((error: unknown) => log.warn(error));
  return { terminal, end };
}
