import type { ReactNode } from 'react';
import { ReadOptions } from '../../contract/tables.ts';
import { t } from '../i18n/index.ts';
import { Field, NamedOptions } from '../ui/form.tsx';
import type { Values } from '../ui/values.ts';

export const SHEET_TYPES = '.csv,.tsv,.txt,.xlsx,.xlsm,.zip,.gz';

/** What a file can leave open, with an example of each choice. */
const EXAMPLES = {
  decimal: { point: '1,234.56', comma: '1.234,56' },
  dates: { dmy: '31/12/2026', mdy: '12/31/2026' },
  encoding: { 'utf-8': 'UTF-8', gb18030: 'GB18030', cp932: 'Shift JIS', 'windows-1252': 'Windows-1252' },
};
export type ReadOption = keyof typeof EXAMPLES;
export const READ_OPTIONS = Object.keys(EXAMPLES) as ReadOption[];

export function ReadChoices({ of }: { of: ReadOption }): ReactNode {
  return <NamedOptions of={Object.entries(EXAMPLES[of]).map(([id, name]) => ({ id, name }))} />;
}

/** For a file that can be read in more ways than one. */
export function ReadFields(): ReactNode {
  return (
    <div className="columns">
      {READ_OPTIONS.map((name) => (
        <Field key={name} label={t(`files.${name}`)}>
          <select name={name}>
            <option value="">{t('history.asTheFileSays')}</option>
            <ReadChoices of={name} />
          </select>
        </Field>
      ))}
      <Field label={t('files.sheet')}>
        <input name="sheet" maxLength={500} />
      </Field>
    </div>
  );
}

export function readOptionsOf(values: Values): ReadOptions {
  return ReadOptions.parse(
    Object.fromEntries([...READ_OPTIONS, 'sheet'].map((name) => [name, values.text(name) || undefined])),
  );
}
