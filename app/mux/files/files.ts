import { randomUUID } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import { copyFile, mkdir, realpath, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import type { Browser } from '../../browsers/browser.ts';
import { messageOf, textOf } from '../../contract/errors.ts';
import { sha256Of } from '../../platform/files.ts';
import { log } from '../../platform/log.ts';
import { openInside, saveInside } from '../../platform/workspace.ts';
import { say } from '../messages.ts';
import type { SavedDownload } from '../types.ts';
import { sendFiles } from './foreign-upload.ts';
import { ShownDocuments } from './shown-documents.ts';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import type { Tab } from '../tabs/ownership.ts';
import { CdpError, type Params } from '../wire/protocol.ts';
import type { ClientSession } from '../wire/router.ts';
import type { Tabs } from '../tabs/tabs.ts';
import type { Download, TabOwner } from '../tabs/owner.ts';

export interface FilesSetup extends Pick<Browser, 'scratch' | 'foreign' | 'otherDisk'> {
  cdp: BrowserCdp;
  tabs: Tabs;
  /** Its `downloads` folder takes what a person downloads in their own tabs. */
  personFolder: string;
  downloaded(file: Omit<SavedDownload, 'storeId' | 'signedIn'>): void | Promise<void>;
  redact(text: string): string;
  /** Whether the site made the download, as against the task's own script. */
  isGenuine(tab: Tab, url: string): boolean;
  emit(session: ClientSession, method: string, params: object): void;
}

interface Transfer {
  owner: TabOwner | undefined;
  name: string;
  download: Download;
  page: string;
  pristine: boolean;
}

/** Moves files between the browser and each task's workspace. The browser itself only ever sees a scratch folder. */
export class Files {
  private readonly active = new Map<string, Transfer>();
  private readonly listeners = new Map<ClientSession, { copyTo: string | undefined }>();
  readonly shown: ShownDocuments;

  constructor(private readonly setup: FilesSetup) {
    this.shown = new ShownDocuments(setup.cdp, setup.tabs);
    setup.cdp.on('Browser.downloadWillBegin', (event) => this.begin(event));
    setup.cdp.on('Browser.downloadProgress', (event) => void this.progress(event).catch((error) => log.warn(error)));
  }

  /**
   * Files are saved under their download's id, so that two of one name cannot meet. The setting is browser-wide, so a
   * foreign browser keeps its own, and a person's downloads land where they always do.
   */
  async catchDownloads(browserContextId?: string): Promise<void> {
    const { cdp, foreign, scratch, otherDisk } = this.setup;
    const behavior = foreign
      ? ({ behavior: 'default' } as const)
      : ({ behavior: 'allowAndName', downloadPath: otherDisk?.downloadsThere ?? scratch } as const);
    await cdp.call('Browser.setDownloadBehavior', { ...behavior, eventsEnabled: true, browserContextId });
  }

  /** Stands in for `Browser.setDownloadBehavior`, which would redirect every task's downloads. */
  listen({ eventsEnabled, downloadPath }: Params, session: ClientSession): object {
    // Playwright reads a finished download from its own temporary folder, so that gets a copy.
    const isPlaywright = typeof downloadPath === 'string' && session.peer.owner.request.outside;
    if (eventsEnabled) this.listeners.set(session, { copyTo: isPlaywright ? downloadPath : undefined });
    return {};
  }

  cancel({ guid }: Params, session: ClientSession): undefined {
    if (this.active.get(String(guid))?.owner !== session.peer.owner) throw new CdpError('No such download.');
  }

  ended(session: ClientSession): void {
    this.listeners.delete(session);
  }

  /** The browser gets private copies: it reads a file long after the check, when the original may be a symlink. */
  async stageUpload(
    params: Params,
    owner: TabOwner,
    sessionId: string,
    approve: (copies: string[]) => Promise<void>,
  ): Promise<object | undefined> {
    const { workspace } = owner.request;
    if (!Array.isArray(params.files)) throw new CdpError('"files" must be a list of paths.');
    const staged: string[] = [];
    for (const path of params.files.map(String)) {
      const file = await openInside(workspace, path).catch((error: unknown) => {
        owner.report('blocked', say.uploadBlocked({ cause: textOf(error) }));
        throw new CdpError(`${messageOf(error)} Uploads come only from ${workspace}; copy the file there.`);
      });
      const folder = this.uploadsOf(owner);
      await mkdir(folder, { recursive: true });
      staged.push(await saveInside(folder, randomUUID(), basename(path), file.createReadStream()));
    }
    await approve(staged);
    params.files = staged;
    const { cdp, foreign, otherDisk } = this.setup;
    return (foreign ?? otherDisk) && sendFiles(cdp, sessionId, params).then(() => ({}));
  }

  async release(owner: TabOwner): Promise<void> {
    await this.shown.saveFor(owner, 0).catch((error: unknown) => log.warn(error));
    const unfinished = [...this.active].filter(([, each]) => each.owner === owner);
    await Promise.all(unfinished.map(([guid]) => this.setup.cdp.tell('Browser.cancelDownload', { guid })));
    await rm(this.uploadsOf(owner), { recursive: true, force: true });
  }

  /** The browser has gone. */
  clear(): void {
    for (const { owner, download } of this.active.values()) {
      download.state = 'canceled';
      owner?.emit('download');
    }
    this.active.clear();
  }

  private uploadsOf(owner: TabOwner): string {
    return join(this.setup.scratch, 'uploads', owner.request.taskId);
  }

  private begin(event: Protocol.Browser.DownloadWillBeginEvent): void {
    const tab = this.setup.tabs.ofFrame(event.frameId);
    const owner = tab?.owner;
    const download: Download = { guid: event.guid, url: event.url.slice(0, 2000), state: 'inProgress' };
    const pristine = tab !== undefined && this.setup.isGenuine(tab, event.url);
    this.active.set(event.guid, {
      owner,
      name: this.setup.redact(event.suggestedFilename),
      download,
      page: tab?.url ?? '',
      pristine,
    });
    owner?.downloads.push(download);
    this.tell(owner, 'Browser.downloadWillBegin', event);
  }

  private async progress(event: Protocol.Browser.DownloadProgressEvent): Promise<void> {
    const entry = this.active.get(event.guid);
    if (!entry) return;
    const { owner, name, download } = entry;
    if (event.state === 'inProgress') return this.tell(owner, 'Browser.downloadProgress', event);
    this.active.delete(event.guid);
    const saved = join(this.setup.otherDisk?.downloads ?? this.setup.scratch, event.guid);
    try {
      await this.setup.foreign?.fetch(event, saved, owner ? 'move' : 'copy');
      if (event.state === 'completed') download.path = await this.deliver(saved, entry);
    } catch (error) {
      owner?.notice('warning', say.downloadNotSaved({ name, cause: textOf(error) }));
    }
    download.state = download.path ? 'completed' : 'canceled';
    this.tell(owner, 'Browser.downloadProgress', { ...event, state: download.state, filePath: download.path });
    owner?.emit('download');
    await rm(saved, { force: true });
  }

  private async deliver(saved: string, { owner, name, download, page, pristine }: Transfer): Promise<string> {
    for (const [session, { copyTo }] of this.listeners) {
      const folder = session.peer.owner === owner && copyTo && (await realpath(copyTo).catch(() => ''));
      if (!folder || !basename(folder).startsWith('playwright-artifacts-')) continue;
      await copyFile(saved, join(folder, basename(saved)), constants.COPYFILE_EXCL);
    }
    const sha256 = await sha256Of(saved);
    const folder = owner?.request.workspace ?? this.setup.personFolder;
    const path = await saveInside(folder, 'downloads', name, createReadStream(saved));
    const taskId = owner && !owner.isPerson ? owner.request.taskId : null;
    if (!owner?.ended)
      await this.setup.downloaded({ taskId, path, sha256, url: download.url, page, genuine: pristine || !taskId });
    return path;
  }

  private tell(owner: TabOwner | undefined, method: string, params: object): void {
    for (const session of this.listeners.keys()) {
      if (session.peer.owner === owner) this.setup.emit(session, method, params);
    }
  }
}
