import { MessagesSquare } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type Chat, ChatTopic, USUAL_TOPICS } from '../../contract/channels.ts';
import type { Client } from '../../contract/client.ts';
import { POLLED, useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { formatInstant } from '../i18n/format.ts';
import { language, t } from '../i18n/index.ts';
import { ActionButton, AddButton, EditButton } from '../ui/button.tsx';
import { CheckAndSaveDialog, RemoveButton } from '../ui/dialog.tsx';
import { editOf } from '../ui/edit.tsx';
import { Checkbox, Field, NameField, Options } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Rows } from '../ui/states.tsx';
import { useEditing } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { ReaderFields, readersFrom } from './reader-fields.tsx';

function useServiceTitle(): (service: string) => string {
  const { data } = useApi('listChatServices', {});
  return (name) => data?.find(({ service }) => service === name)?.title[language() === 'en' ? 'en' : 'zh'] ?? name;
}

export function Chats(): ReactNode {
  const titleOf = useServiceTitle();
  const query = useApi('listChats', {}, POLLED);
  const editing = useEditing(query.data, (chat) => chat.id);
  const add = <AddButton verb={t('chat.add')} onClick={editing.add} />;
  return (
    <Body narrow>
      <Section title={t('settings.chat')} hint={t('chat.hint')} actions={add}>
        <Rows query={query} icon={MessagesSquare} empty={t('chat.empty')}>
          {(chat) => (
            <div key={chat.id} className="item wrap">
              <span className="section-title">
                <strong>{chat.name}</strong> <span className="tag">{titleOf(chat.service)}</span>{' '}
                {chat.queued > 0 && <span className="tag">{t('store.queued', { count: chat.queued })}</span>}
                <small>{[chat.host, ...chat.topics.map((topic) => t(`chat.topic.${topic}`))].join(' · ')}</small>
                {chat.deliveredAt && <small>{t('chat.delivered', { at: formatInstant(chat.deliveredAt) })}</small>}
                <small className="error">{chat.problem}</small>
              </span>
              <ActionButton run={() => api.testChat({ chat: chat.id })}>{t('chat.test')}</ActionButton>
              <EditButton name={chat.name} onClick={() => editing.edit(chat)} />
              <RemoveButton
                name={chat.name}
                consequence={t('chat.remove.consequence')}
                run={() => api.removeChat({ chat: chat.id })}
              />
            </div>
          )}
        </Rows>
      </Section>
      {editing.open && <ChatDialog chat={editing.item} onClose={editing.close} />}
    </Body>
  );
}

function ChatDialog({ chat, onClose }: { chat?: Chat; onClose: () => void }): ReactNode {
  const { data: services = [] } = useApi('listChatServices', {});
  const titleOf = useServiceTitle();
  const [chosen, setService] = useState(chat?.service);
  const service = chosen ?? services[0]?.service ?? '';
  const secret = services.find((each) => each.service === service)?.secret ?? 'none';
  const save = (values: Values, client: Client): Promise<Chat> => {
    const fields = {
      name: values.text('name'),
      topics: ChatTopic.array().parse(values.all('topics')),
      ...readersFrom(values),
      secret: values.text('secret') || undefined,
    };
    const url = values.text('url');
    return chat
      ? client.editChat({ chat: chat.id, ...editOf(chat, { ...fields, url: url || undefined }) })
      : client.addChat({ ...fields, service, url });
  };
  return (
    <CheckAndSaveDialog
      title={chat ? t('editNamed', { name: chat.name }) : t('chat.add')}
      save={save}
      onClose={onClose}
    >
      <div className="columns">
        <NameField defaultValue={chat?.name} />
        <Field label={t('chat.service')}>
          <select value={service} disabled={!!chat} onChange={(event) => setService(event.target.value)}>
            <Options of={services.map((each) => each.service)} name={titleOf} />
          </select>
        </Field>
      </div>
      <Field label={t('chat.url')} hint={t(chat ? 'chat.url.keep' : 'chat.url.hint')}>
        <input name="url" type="password" autoComplete="new-password" required={!chat} />
      </Field>
      {secret !== 'none' && (
        <Field label={t('chat.secret')}>
          <input name="secret" type="password" autoComplete="new-password" required={!chat && secret === 'required'} />
        </Field>
      )}
      <fieldset className="row spread">
        <legend>{t('chat.topics')}</legend>
        {ChatTopic.options.map((topic) => (
          <Checkbox
            key={topic}
            name="topics"
            value={topic}
            label={t(`chat.topic.${topic}`)}
            defaultChecked={(chat?.topics ?? USUAL_TOPICS).includes(topic)}
          />
        ))}
      </fieldset>
      <ReaderFields label={t('chat.language')} initial={chat} />
    </CheckAndSaveDialog>
  );
}
