import type { Readable } from 'node:stream';
import pLimit from 'p-limit';
import { AppError } from '../../contract/errors.ts';
import { removeInside } from '../../platform/workspace.ts';
import type { Home } from '../../storage/home.ts';
import { isListed, listFolder, readFolderFile, sendAll, writeFolderFile } from '../folder-files.ts';
import type { Folder } from '../protocol.ts';
import type { WorkerLink } from './link.ts';

const FILES_AT_ONCE = 8;

export async function fetchFile<T>(
  link: WorkerLink,
  file: { folder: Folder; path: string },
  save: (content: Readable, size: { bytes: number }) => Promise<T>,
): Promise<T> {
  const { stream, answer } = await link.open((name) => link.calls.call('readFile', { ...file, stream: name }));
  try {
    return await save(stream, await answer);
  } finally {
    stream.destroy();
  }
}

/** Keeps a folder of the server's and its copy on a worker alike. Where both have changed a file, the worker's wins. */
export class Mirror {
  /** Each file's stamps on both sides, when they were last alike. */
  private readonly alike = new Map<string, { here: string; there: string }>();
  private readonly inTurn = pLimit(1);
  private isFinished = false;

  /** The worker's copy must be empty at first. With `onlySends`, nothing of it ever comes back. */
  constructor(
    private readonly home: Home,
    private readonly link: WorkerLink,
    private readonly root: string,
    private readonly folder: Folder,
    private readonly onlySends = false,
  ) {}

  sync(withConversation = false): Promise<void> {
    if (this.isFinished) return this.inTurn(() => {});
    return this.inTurn(async () => {
      const [ours, theirs] = await Promise.all([
        listFolder(this.root, withConversation),
        this.link.calls.call('listFiles', { folder: this.folder, withConversation }),
      ]);
      const [here, there] = [new Map(ours), new Map(theirs)];
      const all = [...new Set([...here.keys(), ...there.keys(), ...this.alike.keys()])];
      const paths = all.filter((path) => isListed(path, withConversation));
      const isRemoved = (path: string): boolean => this.alike.has(path) && !(here.has(path) && there.has(path));
      const limit = pLimit(FILES_AT_ONCE);
      // Removals go first, since a folder may have taken a file's name, or a file a folder's.
      for (const some of [paths.filter(isRemoved), paths.filter((path) => !isRemoved(path))]) {
        const outcomes = await Promise.allSettled(
          some.map((path) => limit(() => this.syncFile(path, here.get(path), there.get(path)))),
        );
        // A file that has gone since it was listed is dealt with next time.
        for (const each of outcomes)
          if (each.status === 'rejected' && !(each.reason instanceof AppError && each.reason.code === 'not_found'))
            throw each.reason;
      }
    });
  }

  /** The last sync. The worker then removes its copy, and a later one would remove the server's files to match. */
  finish(): Promise<void> {
    const last = this.sync(true);
    this.isFinished = true;
    return last;
  }

  /** Gives the stamp of the server's copy. */
  private pull(path: string): Promise<string> {
    const { home, link, root, folder } = this;
    return fetchFile(link, { folder, path }, (content, size) => writeFolderFile(home, root, path, content, size));
  }

  private async syncFile(path: string, here: string | undefined, there: string | undefined): Promise<void> {
    const last = this.alike.get(path);
    if (here === last?.here && there === last?.there) return;
    const isTheirs = there !== last?.there && !this.onlySends;
    if (isTheirs && there) this.alike.set(path, { here: await this.pull(path), there });
    else if (!isTheirs && here) await this.push(path);
    else {
      if (isTheirs) await removeInside(this.root, path);
      else await this.link.calls.call('removeFile', { folder: this.folder, path });
      this.alike.delete(path);
    }
  }

  private async push(path: string): Promise<void> {
    const { link, folder } = this;
    const { content, stamp, ...file } = await readFolderFile(this.root, path);
    try {
      const { stream, answer } = await link.open((name) =>
        link.calls.call('writeFile', { folder, path, ...file, stream: name }),
      );
      const [there] = await Promise.all([answer, sendAll(content, stream.resume())]);
      this.alike.set(path, { here: stamp, there });
    } finally {
      content.destroy();
    }
  }
}
