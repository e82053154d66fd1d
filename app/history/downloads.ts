import { hash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { basename } from 'node:path';
import pLimit from 'p-limit';
import type { Artifact, Artifacts } from '../artifacts/artifacts.ts';
import { AppError } from '../contract/errors.ts';
import { log } from '../platform/log.ts';
import { openInside } from '../platform/workspace.ts';
import type { Database } from '../storage/database.ts';
import type { Home } from '../storage/home.ts';
import type { Stores } from '../stores/stores.ts';
import { bytesOf } from '../tables/bytes.ts';
import { type Loader, Refusal } from './loading.ts';
import type { Sources } from './sources.ts';

const MAY_BE_A_TABLE = /(\.(csv|tsv|txt|xls[xm]?|zip|gz)|^[^.]*)$/i;
const MAX_OPEN = 100;

interface Deps {
  database: Database;
  home: Home;
  stores: Stores;
  artifacts: Artifacts;
  sources: Sources;
  loader: Loader;
  changed(storeId: string): void;
}

/** Offers each download to history, in order. It keeps its place in the database, so it also takes in older ones. */
export class Downloads {
  private readonly inTurn = pLimit(1);
  /** By `seq`. */
  private readonly opened = new Map<number, Promise<FileHandle | undefined>>();
  private isClosed = false;

  constructor(private readonly deps: Deps) {}

  /** The file is opened at once, since its task may move it before its turn comes. */
  offer(artifact: Artifact): void {
    if (!this.isClosed && this.opened.size < MAX_OPEN) this.opened.set(artifact.seq, this.open(artifact));
    void this.catchUp();
  }

  /** Resolves once all downloads so far have been looked at. One that failed for want of room is tried at the next call. */
  catchUp(): Promise<void> {
    return this.inTurn(() => this.takeAll()).catch((error: unknown) =>
      this.isClosed ? undefined : log.error(error, 'A download did not go into history'),
    );
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.catchUp();
    for (const file of this.opened.values()) await (await file)?.close();
  }

  /** Undefined for what cannot be a store's report, or is no longer there. */
  private async open({ storeId, taskId, path, genuine }: Artifact): Promise<FileHandle | undefined> {
    const { home } = this.deps;
    if (!storeId || !path || !genuine || !MAY_BE_A_TABLE.test(basename(path))) return undefined;
    return openInside(taskId ? home.workspace(taskId) : home.store(storeId), path).catch(() => undefined);
  }

  private async takeAll(): Promise<void> {
    const { database, artifacts } = this.deps;
    while (!this.isClosed) {
      const last = database.prepare<[], number>('SELECT artifactSeq FROM history_state').pluck().get()!;
      const artifact = artifacts.after(last);
      if (!artifact) return;
      await this.take(artifact);
      database.prepare('UPDATE history_state SET artifactSeq = ?').run(artifact.seq);
    }
  }

  private async take(download: Artifact): Promise<void> {
    const { seq, storeId, taskId, path, sha256, at } = download;
    const { stores, sources, loader } = this.deps;
    const opening = this.opened.get(seq) ?? this.open(download);
    this.opened.delete(seq);
    const content = await opening.then((file) => file && bytesOf(file)).catch(() => undefined);
    // A file that its task has changed is no longer the marketplace's.
    if (!storeId || !stores.find(storeId) || !content || hash('sha256', content) !== sha256) return;
    const name = basename(path ?? 'report');
    try {
      await loader.addFile(storeId, { name, content, origin: 'download', download, onlyIfKnown: true });
    } catch (error) {
      if (!(error instanceof AppError) || error.code === 'unavailable') throw error;
      const kind = error instanceof Refusal && error.kind;
      if (!(error instanceof Refusal)) log.warn({ err: error, name }, 'A download could not be read for history');
      if (!kind || !stores.find(storeId)) return;
      if (sources.withContent(sha256).some((other) => other.storeId === storeId)) return;
      const source = { storeId, name, kind, origin: 'download' as const, taskId, sha256, rowCount: 0, fetchedAt: at };
      sources.addRefused(source, error.text);
      this.deps.changed(storeId);
    }
  }
}
