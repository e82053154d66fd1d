import { withProof } from '../../contract/auth.ts';
import { createClient, errorFrom, pathOf } from '../../contract/client.ts';
import { AppError } from '../../contract/errors.ts';
import { MAX_ATTACHMENT_BYTES } from '../../contract/tasks.ts';
import { formatBytes } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';

/** The cookie counts only with the proof, which no other port of this host can read. */
function signed(path: string): string {
  return withProof(path, localStorage.getItem('proof') ?? '');
}

/** For an image, a download, a socket or the event stream. */
export const urlOf: typeof pathOf = (name, input) => signed(pathOf(name, input));

export async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(signed(path), init).catch(() => {
    throw new AppError('unavailable', t('error.unreachable'));
  });
  if (!response.ok) throw await errorFrom(response);
  return response;
}

export const api = createClient(request);

export function hasCode(error: unknown, code: AppError['code']): boolean {
  return error instanceof AppError && error.code === code;
}

/** Gives the ids to send with a message. */
export async function upload(files: File[]): Promise<string[]> {
  const large = files.find((file) => file.size > MAX_ATTACHMENT_BYTES);
  if (large) throw new Error(t('compose.tooLarge', { name: large.name, size: formatBytes(MAX_ATTACHMENT_BYTES) }));
  return Promise.all(
    files.map(async (file) => {
      const init = { method: 'POST', body: file, headers: { 'content-type': 'application/octet-stream' } };
      const response = await request(pathOf('upload', { name: file.name }), init);
      return ((await response.json()) as { id: string }).id;
    }),
  );
}
