import type { ReactNode } from 'react';
import { t } from '../i18n/index.ts';
import { Field } from '../ui/form.tsx';
import type { Values } from '../ui/values.ts';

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
