import type { ReactNode } from 'react';
import { t } from '../i18n/index.ts';
import { Preferences } from '../shell/preferences.tsx';
import { Field, type Values } from '../ui/form.tsx';

/** The frame of the pages that come before signing in. */
export function Door({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="door">
      <title>{`${title} · shopmux`}</title>
      <div className="brand">
        <img src="/logo.svg" alt="" /> shopmux
      </div>
      <div className="card padded stack">
        <h1>{title}</h1>
        {children}
      </div>
      <Preferences />
    </main>
  );
}

export function NewPasswordFields(): ReactNode {
  return (
    <>
      <Field label={t('auth.newPassword')} hint={t('auth.newPassword.hint')}>
        <input name="password" type="password" autoComplete="new-password" minLength={8} required />
      </Field>
      <Field label={t('auth.repeat')}>
        <input name="repeat" type="password" autoComplete="new-password" required />
      </Field>
    </>
  );
}

export function newPasswordFrom(values: Values): string {
  if (values.raw('password') !== values.raw('repeat')) throw new Error(t('auth.mismatch'));
  return values.raw('password');
}
