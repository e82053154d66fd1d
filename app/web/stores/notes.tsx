import { History, NotebookPen } from 'lucide-react';
import type { ReactNode } from 'react';
import { looseName } from '../../contract/names.ts';
import type { Note } from '../../contract/skills.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { formatInstant } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { AddButton, Button, EditButton } from '../ui/button.tsx';
import { Dialog, FormDialog, RemoveButton } from '../ui/dialog.tsx';
import { Field } from '../ui/form.tsx';
import { Body, Section } from '../ui/page.tsx';
import { Loaded, Rows } from '../ui/states.tsx';
import { Markdown } from '../ui/text.tsx';
import { Time } from '../ui/time.tsx';
import { useEditing, useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';

export function Notes({ store }: { store: string }): ReactNode {
  const query = useApi('listNotes', { store });
  const editing = useEditing(query.data, (note) => note.topic);
  const [history, setHistory] = useParam('history');
  const add = <AddButton verb={t('note.add')} onClick={editing.add} />;
  return (
    <Body narrow>
      <Section title={t('store.notes')} hint={t('notes.hint')} actions={add}>
        <Rows query={query} icon={NotebookPen} empty={t('notes.empty')}>
          {(note) => (
            <div key={note.topic} className="padded stack tight">
              <div className="row nowrap">
                <h3 className="clip grow">{note.topic}</h3>
                <Time at={note.updatedAt} />
                <Button
                  tone="quiet"
                  icon={History}
                  label={t('note.history', { name: note.topic })}
                  onClick={() => setHistory(note.topic)}
                />
                <EditButton name={note.topic} onClick={() => editing.edit(note)} />
                <RemoveButton
                  name={note.topic}
                  consequence={t('note.remove.consequence')}
                  run={() => api.saveNote({ store, topic: note.topic, text: '', expected: { text: note.text } })}
                />
              </div>
              <Markdown text={note.text} />
            </div>
          )}
        </Rows>
      </Section>
      {editing.open && (
        <NoteDialog store={store} note={editing.item} taken={query.data ?? []} onClose={editing.close} />
      )}
      {history && <HistoryDialog store={store} topic={history} onClose={() => setHistory()} />}
    </Body>
  );
}

function NoteDialog({
  store,
  note,
  taken,
  onClose,
}: {
  store: string;
  note?: Note;
  taken: Note[];
  onClose: () => void;
}): ReactNode {
  const save = async (values: Values): Promise<void> => {
    const topic = note?.topic ?? values.text('topic');
    if (!note && taken.some((other) => looseName(other.topic) === looseName(topic)))
      throw new Error(t('nameTaken', { name: topic }));
    await api.saveNote({ store, topic, text: values.text('text'), expected: { text: note?.text ?? null } });
  };
  return (
    <FormDialog title={note ? t('editNamed', { name: note.topic }) : t('note.add')} submit={save} onClose={onClose}>
      {!note && (
        <Field label={t('note.topic')}>
          <input name="topic" maxLength={80} required />
        </Field>
      )}
      <Field label={t('note.text')}>
        <textarea name="text" defaultValue={note?.text} required />
      </Field>
    </FormDialog>
  );
}

function HistoryDialog({ store, topic, onClose }: { store: string; topic: string; onClose: () => void }): ReactNode {
  return (
    <Dialog title={t('note.history', { name: topic })} onClose={onClose}>
      <Loaded query={useApi('getNoteHistory', { store, topic })}>
        {(versions) =>
          versions.map(({ at, by, text }, index) => (
            <div key={index} className="said stack tight">
              <small>
                {formatInstant(at)} · {by}
              </small>
              {text === null ? <em>{t('note.removed')}</em> : <Markdown text={text} />}
            </div>
          ))
        }
      </Loaded>
    </Dialog>
  );
}
