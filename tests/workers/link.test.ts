import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { allowedEnvironment } from '../../app/platform/environment.ts';
import { finished } from '../support/rig.ts';

it('neither hangs nor fills the memory when one stream’s end ends others', async () => {
  const churn = [process.execPath, '--import', 'tsx', join(import.meta.dirname, 'link-churn.ts')];
  const child = spawn('prlimit', ['--data=1000000000', ...churn], { env: allowedEnvironment() });
  expect(await finished(child)).toMatchObject({ status: 0, stdout: 'done\n' });
});
