import { BookOpen, FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { looseName } from '../../contract/names.ts';
import type { LibraryFile } from '../../contract/skills.ts';
import { useApi } from '../api/cache.ts';
import { api } from '../api/client.ts';
import { useIsAdmin } from '../auth/me.ts';
import { t } from '../i18n/index.ts';
import { AddButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field } from '../ui/form.tsx';
import { Body, Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import type { Values } from '../ui/values.ts';
import { Drafts } from './drafts.tsx';
import { fileHref, FileView } from './file-view.tsx';
import { Sync } from './sync.tsx';

export function LibraryPage(): ReactNode {
  const isAdmin = useIsAdmin();
  const query = useApi('listLibrary', {});
  const [adding, setAdding] = useParam('add');
  const add = isAdmin && <AddButton verb={t('library.new')} onClick={() => setAdding('1')} />;
  return (
    <Page title={t('nav.skills')} actions={add}>
      <Body>
        <Sync />
        {isAdmin && <Drafts />}
        <Loaded query={query}>{(files) => <Browser files={files} />}</Loaded>
      </Body>
      {adding && query.data && <NewFile taken={query.data} onClose={() => setAdding()} />}
    </Page>
  );
}

function folderOf({ path }: LibraryFile): string {
  return path.split('/').slice(0, -1).slice(0, 2).join('/');
}

function Browser({ files }: { files: LibraryFile[] }): ReactNode {
  const [wanted] = useParam('file');
  const ordered = ['skills/', 'knowledge/', 'drafts/'].flatMap((root) =>
    files.filter(({ path }) => path.startsWith(root)),
  );
  const chosen = wanted ?? ordered.find(({ path }) => path.endsWith('/SKILL.md'))?.path ?? ordered[0]?.path;
  if (!chosen) return <Empty icon={BookOpen} title={t('library.empty')} />;
  return (
    <div className="split">
      <nav className="menu" aria-label={t('task.files')}>
        {[...new Set(ordered.map(folderOf))].map((folder) => [
          <small key={folder} className="clip">
            {folder}
          </small>,
          ...ordered
            .filter((file) => folderOf(file) === folder)
            .map(({ path, source }) => (
              <Link key={path} href={fileHref(path)} aria-current={path === chosen}>
                <FileText />
                <span className="clip grow">{path.slice(folder.length + 1)}</span>
                {source === 'user' && <span className="tag">{t('source.user')}</span>}
              </Link>
            )),
        ])}
      </nav>
      <FileView key={chosen} path={chosen} />
    </div>
  );
}

function NewFile({ taken, onClose }: { taken: LibraryFile[]; onClose: () => void }): ReactNode {
  const save = async (values: Values): Promise<LibraryFile> => {
    const path = values.text('path');
    if (taken.some((file) => looseName(file.path) === looseName(path))) throw new Error(t('nameTaken', { name: path }));
    return api.saveLibraryFile({ path, text: values.raw('text'), expected: { text: null } });
  };
  return (
    <FormDialog
      title={t('library.new')}
      submit={save}
      onDone={({ path }) => navigate(fileHref(path), { replace: true })}
      onClose={onClose}
    >
      <Field label={t('library.path')} hint={t('library.path.hint')}>
        <input name="path" className="mono" defaultValue="skills/my-skill/SKILL.md" required />
      </Field>
      <Field label={t('note.text')}>
        <textarea name="text" className="mono" spellCheck={false} defaultValue={t('library.template')} required />
      </Field>
    </FormDialog>
  );
}
