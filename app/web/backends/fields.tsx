import type { ReactNode } from 'react';
import { AccountFields, BackendFields, type BackendKind, type StoreBackend } from '../../contract/backends.ts';
import { t } from '../i18n/index.ts';
import { Field } from '../ui/form.tsx';
import type { Values } from '../ui/values.ts';

const TextField = AccountFields.extend(
  BackendFields.omit({ account: true, profile: true, headers: true }).shape,
).keyof();
const SECRET = ['password', 'apiKey', 'proxyPassword'];

type Declared = BackendKind['fields'];

/** Those of a back end's fields that are plain text. */
export function TextFields({ fields }: { fields: Declared }): ReactNode {
  return fields.map(({ name: declared, required }) => {
    const name = TextField.safeParse(declared).data;
    const secret = SECRET.includes(declared);
    return (
      name && (
        <Field key={name} label={t(`backend.${name}`)} hint={t(`backend.${name}.hint`)}>
          <input
            name={name}
            type={secret ? 'password' : 'text'}
            autoComplete={secret ? 'new-password' : 'off'}
            required={required}
          />
        </Field>
      )
    );
  });
}

/** Without the empty ones. */
export function textsFrom(values: Values, names: string[]): Record<string, string> {
  const entries = names.map((name) => [name, SECRET.includes(name) ? values.raw(name) : values.text(name)]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

const KINDS = ['chrome', 'windows-chrome', 'cdp', 'ziniao', 'adspower'] as const;

export function kindName(kind: string): string {
  const known = KINDS.find((name) => name === kind);
  return known ? t(`backend.kind.${known}`) : kind;
}

export function backendInWords({ kind, label }: StoreBackend): string {
  return [kindName(kind), label].filter(Boolean).join(' · ');
}
