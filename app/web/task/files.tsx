import { Download, File as FileIcon, FolderOpen, Paperclip } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { TaskFile } from '../../contract/tasks.ts';
import { urlOf } from '../api/client.ts';
import { formatBytes } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';
import { Body } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import { FilePreview } from './preview.tsx';

const MAX_LINKS = 12;

function previewPath(task: string, path: string): string {
  return `/tasks/${task}/files?path=${encodeURIComponent(path)}`;
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function FileLinks({ task, paths }: { task: string; paths: string[] }): ReactNode {
  if (!paths.length) return null;
  return (
    <div className="row">
      {paths.slice(0, MAX_LINKS).map((path) => (
        <Link key={path} href={previewPath(task, path)} className="button">
          <FileIcon /> <span className="clip">{nameOf(path)}</span>
        </Link>
      ))}
      {paths.length > MAX_LINKS && (
        <Link href={`/tasks/${task}/files`} className="button quiet">
          {t('showMore')}
        </Link>
      )}
    </div>
  );
}

export function Files({ id, files }: { id: string; files: TaskFile[] }): ReactNode {
  const [path] = useParam('path');
  const chosen = files.find((file) => file.path === path) ?? files.find((file) => !file.attached) ?? files[0];
  if (!chosen) return <Empty icon={FolderOpen} title={t('files.empty')} hint={t('files.empty.hint')} />;
  return (
    <Body>
      <div className="split">
        <div className="stack tight">
          <nav className="menu" aria-label={t('task.files')}>
            {files.map((file) => (
              <Link key={file.path} href={previewPath(id, file.path)} title={file.path} aria-current={file === chosen}>
                {file.attached ? <Paperclip role="img" aria-label={t('files.attached')} /> : <FileIcon />}
                <span className="clip grow">{nameOf(file.path)}</span>
                <small>{formatBytes(file.bytes)}</small>
              </Link>
            ))}
          </nav>
          {files.some((file) => !file.attached) && (
            <a href={urlOf('downloadAll', { id })} download className="button">
              <Download /> {t('files.zip')}
            </a>
          )}
        </div>
        <div className="stack tight">
          <div className="row nowrap">
            <h2 className="clip grow">{chosen.path}</h2>
            <a href={urlOf('downloadFile', { id, path: chosen.path })} download className="button primary">
              <Download /> {t('files.download')}
            </a>
          </div>
          <FilePreview key={`${chosen.path} ${chosen.bytes}`} id={id} file={chosen} />
        </div>
      </div>
    </Body>
  );
}
