import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.ts';
import { useMe } from '../auth/me.ts';
import { NewPasswordFields, newPasswordFrom } from '../auth/new-password.tsx';
import { t } from '../i18n/index.ts';
import { Preferences } from '../shell/preferences.tsx';
import { ActionButton } from '../ui/button.tsx';
import { Field, Form } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';

async function signOut(): Promise<void> {
  await api.signOut({});
  sessionStorage.clear();
  location.assign('/');
}

export function Account(): ReactNode {
  const me = useMe();
  const leave = (
    <ActionButton icon={LogOut} run={signOut}>
      {t('auth.signOut')}
    </ActionButton>
  );
  return (
    <Body narrow>
      <Section title={me.name} hint={t(`role.${me.role}`)} actions={leave} />
      <Section title={t('account.appearance')} hint={t('account.appearance.hint')} actions={<Preferences />} />
      <Section title={t('account.password')} hint={t('account.password.hint')}>
        <Form
          submit={async (values) =>
            api.changePassword({ current: values.raw('current'), password: newPasswordFrom(values) })
          }
        >
          <Field label={t('account.current')}>
            <input name="current" type="password" autoComplete="current-password" required />
          </Field>
          <div className="columns">
            <NewPasswordFields />
          </div>
        </Form>
      </Section>
    </Body>
  );
}
