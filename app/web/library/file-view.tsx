import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { RemoveButton } from '../ui/dialog.tsx';
import { useDraft } from '../ui/draft.ts';
import { Form } from '../ui/form.tsx';
import { Loaded } from '../ui/states.tsx';
import { Code, Markdown } from '../ui/text.tsx';

export function FileView({ path }: { path: string }): ReactNode {
  const isAdmin = useIsAdmin();
  const [draft, setDraft] = useDraft(path);
  const [original, setOriginal] = useDraft(`original:${path}`);
  const setEditing = (text?: string): void => {
    setOriginal(text);
    setDraft(text);
  };
  return (
    <Loaded query={useApi('readLibraryFile', { path })}>
      {({ text, source }) => (
        <div className="stack tight">
          <div className="row nowrap">
            <h2 className="clip">{path}</h2>
            <span className="tag">{t(`source.${source}`)}</span>
            <span className="grow" />
            {isAdmin && source === 'user' && (
              <RemoveButton
                name={path}
                consequence={t('library.remove.consequence')}
                run={() => api.removeLibraryFile({ path })}
                onDone={() => navigate('/skills')}
              />
            )}
            {isAdmin && draft === undefined && (
              <Button icon={Pencil} onClick={() => setEditing(text)}>
                {t('edit')}
              </Button>
            )}
          </div>
          {draft === undefined ? (
            // A draft is judged by what an agent would read, which rendering could hide.
            <Content text={text} rendered={path.endsWith('.md') && source !== 'draft'} />
          ) : (
            <Form
              submit={() =>
                api.saveLibraryFile({ path, text: draft, expected: { text: original } }).then(() => setEditing())
              }
              onCancel={() => setEditing()}
            >
              <textarea
                className="mono editor"
                aria-label={path}
                spellCheck={false}
                autoFocus
                value={draft}
                onChange={(event) => setDraft(event.target.value)}
              />
              {source !== 'draft' && <small>{t('library.edit.hint')}</small>}
            </Form>
          )}
        </div>
      )}
    </Loaded>
  );
}

function Content({ text, rendered }: { text: string; rendered: boolean }): ReactNode {
  if (!rendered) return <Code>{text}</Code>;
  const [header = '', frontMatter] = /^---\r?\n([^]*?)\r?\n---\r?\n/.exec(text) ?? [];
  return (
    <div className="card padded stack">
      {frontMatter && <Code>{frontMatter}</Code>}
      <Markdown text={text.slice(header.length)} />
    </div>
  );
}

export function fileHref(path: string): string {
  return `/skills?file=${encodeURIComponent(path)}`;
}
