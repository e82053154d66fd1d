import type { ReactNode } from 'react';
import type { MailDigest } from '../../contract/channels.ts';
import { language, languages, t } from '../i18n/index.ts';
import { Field } from '../ui/form.tsx';
import type { Values } from '../ui/values.ts';

type Readers = Pick<MailDigest, 'language' | 'consoleUrl'>;

/** For those who read a chat or a digest: their language, and where they reach the console. */
export function ReaderFields({ label, initial }: { label: string; initial?: Readers | null }): ReactNode {
  return (
    <>
      <Field label={label}>
        <select name="language" defaultValue={initial?.language ?? language().slice(0, 2)}>
          <option value="en">{languages.en}</option>
          <option value="zh">{languages['zh-CN']}</option>
        </select>
      </Field>
      <Field label={t('chat.consoleUrl')} hint={t('chat.consoleUrl.hint')}>
        <input name="consoleUrl" type="url" defaultValue={initial?.consoleUrl ?? ''} />
      </Field>
    </>
  );
}

export function readersFrom(values: Values): Readers {
  return { language: values.text('language') === 'zh' ? 'zh' : 'en', consoleUrl: values.text('consoleUrl') || null };
}
