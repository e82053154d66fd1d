import { mkdir, rename, writeFile } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { isChromeCache } from '../browsers/chrome/profile-copy.ts';
import type { Browsers } from '../browsers/pool.ts';
import { AppError } from '../contract/errors.ts';
import { removeFolder } from '../platform/files.ts';
import type { Home } from '../storage/home.ts';
import { sendAll } from './folder-files.ts';
import { say } from './messages.ts';

/** The archive's last member. One that is cut off between two files would otherwise pass for whole. */
const END_MARK = 'profile-sent';

/** Sends and takes a store's browser profile, with its sign-ins, on this computer. */
export class ProfileTransfer {
  constructor(
    private readonly home: Home,
    private readonly browsers: Browsers,
  ) {}

  async send(storeId: string, to: Writable): Promise<void> {
    const [{ create }, cwd] = [await import('tar'), this.home.store(storeId)];
    await this.browsers.close(storeId);
    await mkdir(cwd, { recursive: true, mode: 0o700 });
    await writeFile(join(cwd, END_MARK), '');
    const names = existsSync(this.home.profile(storeId)) ? ['profile', END_MARK] : [END_MARK];
    const archive = create(
      {
        cwd,
        portable: true,
        strict: true,
        filter: (path, info) => !isChromeCache(path) && 'isFile' in info && (info.isFile() || info.isDirectory()),
      },
      names,
    );
    await sendAll(archive, to).finally(() => removeFolder(join(cwd, END_MARK)));
  }

  async take(storeId: string, from: Readable): Promise<void> {
    const [{ extract }, cwd] = [await import('tar'), this.home.store(storeId, 'arriving')];
    await removeFolder(cwd);
    await mkdir(cwd, { recursive: true, mode: 0o700 });
    try {
      const filter = (_: string, entry: object): boolean =>
        'type' in entry && /^(File|Directory)$/.test(String(entry.type));
      await pipeline(from, extract({ cwd, strict: true, preserveOwner: false, filter }));
      if (!existsSync(join(cwd, END_MARK))) throw new AppError('unavailable', say.transferCut());
      await this.browsers.wipe(storeId);
      if (existsSync(join(cwd, 'profile'))) await rename(join(cwd, 'profile'), this.home.profile(storeId));
    } finally {
      await removeFolder(cwd);
    }
  }
}
