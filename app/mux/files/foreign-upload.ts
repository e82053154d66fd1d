import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { lookup } from 'mime-types';
import type { BrowserCdp } from '../wire/browser-cdp.ts';
import { valueFrom } from '../pages/page.ts';
import { CdpError, type Params } from '../wire/protocol.ts';

const MAX_MEGABYTES = 200;
const PIECE_BYTES = 1024 * 1024;

const BEGIN = `function () {
  if (this.localName !== 'input' || this.type !== 'file') return;
  return { input: this, pieces: [], transfer: new DataTransfer() };
}`;
const ADD_PIECE = `function (base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  this.pieces.push(bytes);
}`;
const END_FILE = 'function (name, type) { this.transfer.items.add(new File(this.pieces.splice(0), name, { type })); }';
const ATTACH = `function () {
  this.input.files = this.transfer.files;
  for (const type of ['input', 'change']) this.input.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
}`;

/** Does the work of `DOM.setFileInputFiles` for a browser that cannot read our disk, on the session that asked. */
export async function sendFiles(cdp: BrowserCdp, session: string, params: Params): Promise<void> {
  const { files, nodeId, backendNodeId, objectId } = params as Params & Protocol.DOM.SetFileInputFilesRequest;
  const sizes = await Promise.all(files.map(async (path) => (await stat(path)).size));
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_MEGABYTES * 1024 * 1024) {
    throw new CdpError(`This store’s browser takes uploads over its connection, up to ${MAX_MEGABYTES} MB at a time.`);
  }
  const input = objectId ?? (await cdp.call('DOM.resolveNode', { nodeId, backendNodeId }, session)).object.objectId;
  const begun = await cdp.call('Runtime.callFunctionOn', { objectId: input, functionDeclaration: BEGIN }, session);
  if (!begun.result.objectId) throw new CdpError('Node is not a file input element');
  const upload = { session, objectId: begun.result.objectId };
  for (const path of files) {
    for await (const piece of createReadStream(path, { highWaterMark: PIECE_BYTES })) {
      await valueFrom(cdp, upload, ADD_PIECE, piece.toString('base64'));
    }
    await valueFrom(cdp, upload, END_FILE, basename(path), lookup(path) || '');
  }
  await valueFrom(cdp, upload, ATTACH);
  void cdp.tell('Runtime.releaseObject', { objectId: upload.objectId }, session);
}
