import { buffer } from 'node:stream/consumers';
import { createGunzip, gunzipSync } from 'node:zlib';
import { type Entry, fromBufferPromise } from 'yauzl';
import { AppError, messageOf } from '../contract/errors.ts';
import { type Budget, checkBytes, MAX_ENTRIES, tooLarge } from './limits.ts';

function damaged(error: unknown): AppError {
  if (error instanceof AppError) return error;
  return new AppError(
    'invalid',
    `The file is damaged, cut short or encrypted (${messageOf(error)}). Download it again.`,
  );
}

/** Sizes are added up before anything is inflated, and yauzl stops an entry that outgrows its declared size. */
export async function unzip(bytes: Buffer, budget: Budget): Promise<Map<string, Buffer>> {
  try {
    const zip = await fromBufferPromise(bytes);
    if (zip.entryCount > MAX_ENTRIES) throw tooLarge(`The zip holds more than ${MAX_ENTRIES} files.`);
    const entries: Entry[] = [];
    for await (const entry of zip.eachEntry()) {
      budget.unzips(entry.uncompressedSize);
      entries.push(entry);
    }
    const files = new Map<string, Buffer>();
    for (const entry of entries) {
      // Many tools write UTF-8 names without saying so.
      const utf8 = entry.fileNameRaw.toString().replaceAll('\\', '/');
      files.set(utf8.includes('\uFFFD') ? entry.fileName : utf8, await buffer(await zip.openReadStreamPromise(entry)));
    }
    return files;
  } catch (error) {
    throw damaged(error);
  }
}

/** A gzip states no size that can be trusted, so it is inflated once only to be measured. */
export async function gunzip(bytes: Buffer): Promise<Buffer> {
  try {
    let size = 0;
    for await (const chunk of createGunzip({ chunkSize: 2 ** 18 }).end(bytes)) checkBytes((size += chunk.length));
    return gunzipSync(bytes);
  } catch (error) {
    throw damaged(error);
  }
}
