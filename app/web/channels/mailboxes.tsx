import { Mail } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Mailbox } from '../../contract/channels.ts';
import type { Client } from '../../contract/client.ts';
import { POLLED, useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { formatInstant } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { StoreChecklist, useStoreNames } from '../stores/store-picker.tsx';
import { ActionButton, AddButton, EditButton } from '../ui/button.tsx';
import { CheckAndSaveDialog, RemoveButton } from '../ui/dialog.tsx';
import { editOf } from '../ui/edit.tsx';
import { Field } from '../ui/form.tsx';
import { More } from '../ui/more.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';
import { useEditing } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { ReaderFields, readersFrom } from './reader-fields.tsx';

export function Mailboxes(): ReactNode {
  const query = useApi('listMailboxes', {}, POLLED);
  const editing = useEditing(query.data, (mailbox) => mailbox.id);
  const namesOf = useStoreNames();
  const add = <AddButton verb={t('mail.add')} onClick={editing.add} />;
  return (
    <Body narrow>
      <Section title={t('settings.mail')} hint={t('mail.hint')} actions={add}>
        <Rows query={query} icon={Mail} empty={t('mail.empty')}>
          {(mailbox) => (
            <div key={mailbox.id} className="item wrap">
              <span className="section-title">
                <strong>{mailbox.address}</strong> {mailbox.smtp && <span className="tag">{t('mail.sends')}</span>}
                <small>{namesOf(mailbox.stores.map(({ store }) => store))}</small>
                {mailbox.checkedAt && <small>{t('mail.checked', { at: formatInstant(mailbox.checkedAt) })}</small>}
                <small className="error">{mailbox.problem}</small>
              </span>
              <ActionButton run={() => api.checkMailbox({ mailbox: mailbox.id })}>{t('mail.check')}</ActionButton>
              <EditButton name={mailbox.address} onClick={() => editing.edit(mailbox)} />
              <RemoveButton
                name={mailbox.address}
                consequence={t('mail.remove.consequence')}
                run={() => api.removeMailbox({ mailbox: mailbox.id })}
              />
            </div>
          )}
        </Rows>
      </Section>
      {editing.open && <MailboxDialog mailbox={editing.item} onClose={editing.close} />}
    </Body>
  );
}

function serverFrom(values: Values, name: 'imap' | 'smtp'): string {
  const text = values.text(name);
  return !text || text.includes('://') ? text : `${name}s://${text}`;
}

function MailboxDialog({ mailbox, onClose }: { mailbox?: Mailbox; onClose: () => void }): ReactNode {
  const namesOf = useStoreNames();
  const [stores, setStores] = useState(mailbox?.stores.map(({ store }) => store) ?? []);
  const [alertsTo, setAlertsTo] = useState(mailbox?.digest?.to.join(', ') ?? '');
  const save = (values: Values, client: Client): Promise<Mailbox> => {
    const links = stores.map((store) => ({ store, address: values.text(`to ${store}`) || null }));
    const to = values.list('alertsTo', /[,;，；\s]+/);
    const fields = {
      imap: serverFrom(values, 'imap'),
      smtp: serverFrom(values, 'smtp') || null,
      stores: links,
      digest: to.length ? { to, ...readersFrom(values) } : null,
    };
    const password = values.raw('password');
    if (mailbox)
      return client.editMailbox({
        mailbox: mailbox.id,
        ...editOf(mailbox, { ...fields, password: password || undefined }),
      });
    return client.addMailbox({
      ...fields,
      password,
      address: values.text('address'),
      user: values.text('user') || undefined,
      folder: values.text('folder') || undefined,
    });
  };
  return (
    <CheckAndSaveDialog
      title={mailbox ? t('editNamed', { name: mailbox.address }) : t('mail.add')}
      save={save}
      onClose={onClose}
    >
      {!mailbox && (
        <Field label={t('mail.address')}>
          <input name="address" type="email" autoComplete="off" required />
        </Field>
      )}
      <Field label={t('auth.password')} hint={t(mailbox ? 'mail.password.keep' : 'mail.password.hint')}>
        <input name="password" type="password" autoComplete="new-password" required={!mailbox} />
      </Field>
      <div className="columns">
        <Field label={t('mail.imap')}>
          <input name="imap" placeholder="imap.example.com" defaultValue={mailbox?.imap} required />
        </Field>
        <Field label={t('mail.smtp')} hint={t('mail.smtp.hint')}>
          <input name="smtp" placeholder="smtp.example.com" defaultValue={mailbox?.smtp ?? ''} />
        </Field>
      </div>
      <Field label={t('mail.alertsTo')} hint={t('mail.alertsTo.hint')}>
        <input
          name="alertsTo"
          autoComplete="off"
          value={alertsTo}
          onChange={(event) => setAlertsTo(event.target.value)}
        />
      </Field>
      {alertsTo && <ReaderFields label={t('mail.alertsLanguage')} initial={mailbox?.digest} />}
      <StoreChecklist initial={stores} onChange={setStores} />
      {stores.map((store) => (
        <Field
          key={store}
          label={t('mail.storeAddress', { name: namesOf([store]) })}
          hint={t('mail.storeAddress.hint')}
        >
          <input
            name={`to ${store}`}
            type="email"
            defaultValue={mailbox?.stores.find((link) => link.store === store)?.address ?? ''}
            required={stores.length > 1}
          />
        </Field>
      ))}
      {!mailbox && (
        <More>
          <Field label={t('auth.name')} hint={t('mail.user.hint')}>
            <input name="user" autoComplete="off" />
          </Field>
          <Field label={t('mail.folder')}>
            <input name="folder" placeholder="INBOX" />
          </Field>
        </More>
      )}
    </CheckAndSaveDialog>
  );
}
