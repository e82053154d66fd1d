import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { MAX_IMPORT_BYTES, type StoreImport } from '../../contract/stores.ts';
import { api } from '../api/client.ts';
import { formatBytes } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { useAction } from '../ui/action.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Field, Form } from '../ui/form.tsx';
import { ErrorNote } from '../ui/note.tsx';
import { Skeleton } from '../ui/states.tsx';

const tones = { new: 'ok', added: 'ok', exists: '', error: 'error' };

async function preview(file: File): Promise<StoreImport & { content: string }> {
  if (file.size > MAX_IMPORT_BYTES)
    throw new Error(t('compose.tooLarge', { name: file.name, size: formatBytes(MAX_IMPORT_BYTES) }));
  const content = btoa(
    Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''),
  );
  return { content, ...(await api.importStores({ content })) };
}

export function ImportStores({ onClose }: { onClose: () => void }): ReactNode {
  const read = useAction({ run: preview });
  const [applied, setApplied] = useState<StoreImport>();
  const rows = (applied ?? read.data)?.rows;
  const count = rows?.filter(({ outcome }) => outcome === 'new').length ?? 0;
  const content = rows?.every(({ outcome }) => outcome !== 'error') && count > 0 && read.data?.content;
  return (
    <Dialog title={t('import.title')} onClose={onClose}>
      <Link href="/settings/browsers" className="button">
        {t('import.fromBrowser')}
      </Link>
      <Field label={t('import.file')} hint={t('import.file.hint')}>
        <input
          type="file"
          accept=".csv,.tsv,.txt,.xlsx"
          // So that the same file, once mended, can be chosen again.
          onClick={(event) => (event.currentTarget.value = '')}
          onChange={({ target }) => {
            setApplied(undefined);
            if (target.files?.[0]) read.start(target.files[0]);
          }}
        />
      </Field>
      {read.isPending && <Skeleton />}
      {read.error && <ErrorNote error={read.error} />}
      {rows && (
        <div className="card list import-rows" tabIndex={0}>
          {rows.map(({ row, name, outcome, summary, errors }) => (
            <div key={row} className="item">
              <small>{row}</small>
              <span className="grow">
                {name}
                <small className={errors.length ? 'error' : undefined}>{errors.join(' ') || summary}</small>
              </span>
              <span className={`status ${tones[outcome]}`}>{t(`import.row.${outcome}`)}</span>
            </div>
          ))}
        </div>
      )}
      {content && (
        <Form
          verb={t('import.apply', { count })}
          submit={() => api.importStores({ content, apply: true })}
          onDone={setApplied}
        />
      )}
    </Dialog>
  );
}
