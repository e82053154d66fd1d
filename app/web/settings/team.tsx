import { Link2, Users } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Role, type User } from '../../contract/auth.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { useMe } from '../auth/me.ts';
import { t } from '../i18n/index.ts';
import { StoreChecklist, useStoreNames } from '../stores/store-picker.tsx';
import { AddButton, EditButton } from '../ui/button.tsx';
import { type Credential, ShownOnce } from '../ui/copy-field.tsx';
import { ConfirmButton, FormDialog, RemoveButton } from '../ui/dialog.tsx';
import { editOf } from '../ui/edit.tsx';
import { Field, NameField, Options } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';
import { useEditing } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';

/** The server knows only its own address; colleagues reach it the way that this browser does. */
function invitation(name: string, link: string): Credential {
  return {
    title: t('team.link', { name }),
    hint: t('team.link.hint'),
    value: `${location.origin}/link${new URL(link, location.origin).hash}`,
  };
}

export function Team(): ReactNode {
  const me = useMe();
  const query = useApi('listUsers', {});
  const namesOf = useStoreNames();
  const editing = useEditing(query.data, (user) => user.id);
  const [shown, setShown] = useState<Credential>();
  const save = async (values: Values): Promise<User> => {
    const rights = { role: Role.parse(values.text('role')), stores: values.all('stores') };
    if (editing.item) return api.editUser({ user: editing.item.id, ...editOf(editing.item, rights) });
    const { user, link } = await api.addUser({ name: values.text('name'), ...rights });
    setShown(invitation(user.name, link));
    return user;
  };
  const add = <AddButton verb={t('team.add')} onClick={editing.add} />;
  return (
    <Body narrow>
      <Section title={t('settings.team')} hint={t('team.hint')} actions={add}>
        <Rows query={query} icon={Users} empty={t('team.hint')}>
          {(user) => (
            <div key={user.id} className="item">
              <span className="grow">
                <strong>{user.name}</strong> <span className="tag">{t(`role.${user.role}`)}</span>
                <small className="clip">{user.role === 'admin' ? t('allStores') : namesOf(user.stores)}</small>
              </span>
              {user.id !== me.id && (
                <>
                  <ConfirmButton
                    tone="quiet"
                    icon={Link2}
                    label={t('team.reset', { name: user.name })}
                    question={t('team.reset', { name: user.name })}
                    consequence={t('team.reset.consequence')}
                    verb={t('team.reset.verb')}
                    run={() => api.createLink({ user: user.id, resetPassword: true })}
                    onDone={({ link }) => setShown(invitation(user.name, link))}
                  />
                  <EditButton name={user.name} onClick={() => editing.edit(user)} />
                  <RemoveButton
                    name={user.name}
                    consequence={t('team.remove.consequence')}
                    run={() => api.removeUser({ user: user.id })}
                  />
                </>
              )}
            </div>
          )}
        </Rows>
      </Section>
      {editing.open && (
        <FormDialog
          title={editing.item ? t('editNamed', { name: editing.item.name }) : t('team.add')}
          submit={save}
          onClose={editing.close}
        >
          <PersonFields user={editing.item} />
        </FormDialog>
      )}
      {shown && <ShownOnce {...shown} onClose={() => setShown(undefined)} />}
    </Body>
  );
}

function PersonFields({ user }: { user?: User }): ReactNode {
  const [role, setRole] = useState(user?.role ?? 'member');
  return (
    <>
      {!user && <NameField label={t('auth.name')} />}
      <Field label={t('team.role')} hint={t(`role.${role}.hint`)}>
        <select name="role" value={role} onChange={(event) => setRole(Role.parse(event.target.value))}>
          <Options of={Role.options} name={(name) => t(`role.${name}`)} />
        </select>
      </Field>
      {role === 'member' && <StoreChecklist initial={user?.stores} />}
    </>
  );
}
