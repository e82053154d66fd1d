import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useInbox } from '../inbox/use-inbox.ts';
import { NotFound } from './states.tsx';

interface PageProps {
  title: string;
  parent?: { href: string; label: string };
  badge?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, badge, actions, children }: PageProps): ReactNode {
  const waiting = useInbox().data?.length;
  return (
    <>
      <title>{`${waiting ? `(${waiting}) ` : ''}${title.slice(0, 80)} · shopmux`}</title>
      <header className="page-header">
        <div className="row nowrap grow">
          {parent && (
            <Link href={parent.href} className="crumb">
              <span className="clip">{parent.label}</span>
              <ChevronRight />
            </Link>
          )}
          <h1 className="clip">{title}</h1>
          {badge}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </>
  );
}

export function Body({ narrow, children }: { narrow?: boolean; children: ReactNode }): ReactNode {
  return (
    <div className="scroller">
      <div className={`body ${narrow ? 'narrow' : ''}`}>{children}</div>
    </div>
  );
}

interface SectionProps {
  title: string;
  hint?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, hint, actions, children }: SectionProps): ReactNode {
  return (
    <section className="section">
      <div className="row">
        <div className="section-title">
          <h2>{title}</h2>
          {hint && <p className="muted">{hint}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export interface Tab {
  /** The path segment; none for the first tab. */
  name?: string;
  label: string;
  count?: number;
  hidden?: boolean;
  view: ReactNode;
}

export function Tabs({
  label,
  base,
  current,
  tabs,
}: {
  label: string;
  base: string;
  current?: string;
  tabs: Tab[];
}): ReactNode {
  const shown = tabs.filter((tab) => !tab.hidden);
  return (
    <>
      <nav className="tabs" aria-label={label}>
        {shown.map(({ name, label, count }) => (
          <Link key={label} href={name ? `${base}/${name}` : base} aria-current={name === current ? 'page' : undefined}>
            {label}
            {!!count && <span className="count">{count}</span>}
          </Link>
        ))}
      </nav>
      {shown.find((tab) => tab.name === current)?.view ?? <NotFound />}
    </>
  );
}
