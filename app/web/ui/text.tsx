import { isValidElement, memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Boundary } from './boundary.tsx';

const MAX_CHARACTERS = 100_000;
const MAX_MARKS = 5000;
const DEEP_NESTING = /^[ \t>*+\d.)-]{200}/m;

/** Parsing such text could hold up the page for seconds, or overflow the stack. */
function isTooComplex(text: string): boolean {
  return text.length > MAX_CHARACTERS || text.split(/[*_~[]/).length > MAX_MARKS || DEEP_NESTING.test(text);
}

export function OutsideLink({ href, children }: { href?: string; children: ReactNode }): ReactNode {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function Heading({ children }: { children?: ReactNode }): ReactNode {
  return <p className="heading">{children}</p>;
}

const components: Components = {
  a: ({ href, children }) => <OutsideLink href={href}>{children}</OutsideLink>,
  // Loading an image would tell its host whatever a page had talked the agent into putting in its address.
  img: ({ src, alt }) => <OutsideLink href={src}>{alt || src}</OutsideLink>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  pre: ({ children }) => {
    const code = isValidElement<{ className?: string; children?: string }>(children) ? children.props : {};
    return code.className === 'language-diff' ? <Diff text={code.children ?? ''} /> : <Code>{children}</Code>;
  },
  table: ({ children }) => <Table>{children}</Table>,
  h1: Heading,
  h2: Heading,
  h3: Heading,
};

/** Untrusted text: HTML in it shows as text, and nothing in it makes a request. */
export const Markdown = memo(({ text, img = components.img }: { text: string; img?: Components['img'] }): ReactNode => {
  const plain = <Code>{text}</Code>;
  if (isTooComplex(text)) return plain;
  return (
    <div className="markdown">
      <Boundary fallback={() => plain}>
        <ReactMarkdown remarkPlugins={[[remarkGfm, { singleTilde: false }]]} components={{ ...components, img }}>
          {text}
        </ReactMarkdown>
      </Boundary>
    </div>
  );
});

export function Code({ children }: { children: ReactNode }): ReactNode {
  return <pre tabIndex={0}>{children}</pre>;
}

export function Table({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="table" tabIndex={0}>
      <table>{children}</table>
    </div>
  );
}

export function Diff({ text }: { text: string }): ReactNode {
  return (
    <Code>
      {text.split(/^/m).map((line, index) => (
        <span key={index} className={{ '+': 'ok', '-': 'error', '@': 'muted' }[line.charAt(0)]}>
          {line}
        </span>
      ))}
    </Code>
  );
}
