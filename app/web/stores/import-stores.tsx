import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { MAX_IMPORT_BYTES, type StoreImport } from '../../contract/stores.ts';
import { api } from '../api/client.ts';
import { formatBytes } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { useAction } from '../ui/action.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Field, Form, NamedOptions } from '../ui/form.tsx';
import { ErrorNote, Note } from '../ui/note.tsx';
import { Skeleton } from '../ui/states.tsx';

const tones = { new: 'ok', added: 'ok', exists: '', error: 'error' };

interface Sheet {
  content: string;
  /** The one that the person chose. */
  encoding?: string;
}

async function sheetOf(file: File): Promise<Sheet> {
  if (file.size > MAX_IMPORT_BYTES)
    throw new Error(t('compose.tooLarge', { name: file.name, size: formatBytes(MAX_IMPORT_BYTES) }));
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { content: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')) };
}

export function ImportStores({ onClose }: { onClose: () => void }): ReactNode {
  const [question, setQuestion] = useState<Sheet & Pick<StoreImport, 'encodings'>>();
  const [applied, setApplied] = useState<StoreImport>();
  const read = useAction({
    run: async (given: File | Sheet) => {
      const sheet = given instanceof File ? await sheetOf(given) : given;
      const { rows, encodings, skippedSheets } = await api.importStores(sheet);
      if (encodings.length) setQuestion({ ...sheet, encodings });
      return encodings.length ? null : { sheet, rows, skippedSheets };
    },
  });
  const rows = (applied ?? read.data)?.rows;
  const count = rows?.filter(({ outcome }) => outcome === 'new').length ?? 0;
  const sheet = rows?.every(({ outcome }) => outcome !== 'error') && count > 0 && read.data?.sheet;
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
            setQuestion(undefined);
            if (target.files?.[0]) read.start(target.files[0]);
          }}
        />
      </Field>
      {question && !applied && (
        <Field label={t('import.encoding')} hint={t('import.encoding.hint')}>
          <select
            value={question.encoding ?? ''}
            onChange={({ target: { value: encoding } }) => {
              setQuestion({ ...question, encoding });
              read.start({ content: question.content, encoding });
            }}
          >
            <option value="" disabled>
              {t('import.encoding.choose')}
            </option>
            <NamedOptions
              of={question.encodings.map(({ encoding: id, example }) => ({ id, name: `${example} (${id})` }))}
            />
          </select>
        </Field>
      )}
      {read.isPending && <Skeleton />}
      {read.error && <ErrorNote error={read.error} />}
      {!!read.data?.skippedSheets.length && (
        <Note level="warning">{t('import.skipped', { names: read.data.skippedSheets.join(', ') })}</Note>
      )}
      {rows && (
        <div className="card list import-rows" tabIndex={0}>
          {rows.map(({ sheet: sheetName, row, name, outcome, summary, errors }) => (
            <div key={`${sheetName} ${row}`} className="item">
              <small>
                {sheetName} {row}
              </small>
              <span className="grow">
                {name}
                <small className={errors.length ? 'error' : undefined}>{errors.join(' ') || summary}</small>
              </span>
              <span className={`status ${tones[outcome]}`}>{t(`import.row.${outcome}`)}</span>
            </div>
          ))}
        </div>
      )}
      {sheet && (
        <Form
          verb={t('import.apply', { count })}
          submit={() => api.importStores({ ...sheet, apply: true })}
          onDone={setApplied}
        />
      )}
    </Dialog>
  );
}
