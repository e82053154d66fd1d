import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { FileQuestion } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import { pathOf } from '../../contract/client.ts';
import type { TaskFile } from '../../contract/tasks.ts';
import { request, urlOf } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import { Empty, Loaded } from '../ui/states.tsx';
import { Code, Markdown, OutsideLink } from '../ui/text.tsx';
import { SheetPreview } from './sheet-preview.tsx';

const MAX_TEXT_BYTES = 1024 * 1024;

interface Props {
  id: string;
  path: string;
}

/** HTML counts as text: its source shows, and never runs. */
export function FilePreview({ id, file: { path, bytes } }: { id: string; file: TaskFile }): ReactNode {
  if (/\.(csv|tsv|xlsx|xlsm|zip|gz)$/i.test(path)) return <SheetPreview id={id} path={path} />;
  if (/\.(png|jpe?g|gif|webp|svg)$/i.test(path)) return <Picture id={id} path={path} />;
  if (bytes <= MAX_TEXT_BYTES) return <TextPreview id={id} path={path} />;
  return /\.txt$/i.test(path) ? <SheetPreview id={id} path={path} /> : <NoPreview />;
}

function NoPreview(): ReactNode {
  return <Empty icon={FileQuestion} title={t('files.noPreview')} hint={t('files.noPreview.hint')} />;
}

function useText({ id, path }: Props, enabled = true): UseQueryResult<string> {
  const queryFn = async (): Promise<string> => (await request(pathOf('downloadFile', { id, path }))).text();
  return useQuery({ queryKey: ['downloadFile', { id, path }], queryFn, enabled });
}

function Picture({ id, path, alt = path }: Props & { alt?: string }): ReactNode {
  const isSvg = /\.svg$/i.test(path);
  const svg = useText({ id, path }, isSvg).data;
  // A data: URL has no origin, so an SVG stays harmless even when someone opens it in a tab of its own.
  const src = isSvg ? svg && `data:image/svg+xml,${encodeURIComponent(svg)}` : urlOf('downloadFile', { id, path });
  return <img className="card picture" src={src} alt={alt} />;
}

function TextPreview({ id, path }: Props): ReactNode {
  const img = useCallback(
    ({ src = '', alt }: { src?: string; alt?: string }): ReactNode => {
      if (/[/:]/.test(src)) return <OutsideLink href={src}>{alt || src}</OutsideLink>;
      const sibling = new URLSearchParams(`name=${src.replace(/[+&]/g, encodeURIComponent)}`).get('name');
      return <Picture id={id} path={`${path.replace(/[^/]*$/, '')}${sibling}`} alt={alt} />;
    },
    [id, path],
  );
  return (
    <Loaded query={useText({ id, path })}>
      {(text) => {
        if (text.includes('\0') || text.includes('\ufffd')) return <NoPreview />;
        // Marketplaces name their tab-separated reports .txt.
        if (/\.txt$/i.test(path) && /^.+\t.+\t/.test(text.slice(0, 1000))) return <SheetPreview id={id} path={path} />;
        if (!path.endsWith('.md')) return <Code>{text}</Code>;
        return (
          <div className="card padded">
            <Markdown text={text} img={img} />
          </div>
        );
      }}
    </Loaded>
  );
}
