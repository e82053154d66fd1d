import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { TerminalInput } from '../../contract/live.ts';
import { urlOf } from '../api/client.ts';
import { openSocket } from '../api/socket.ts';
import { t } from '../i18n/index.ts';
import { Button } from '../ui/button.tsx';
import { Note } from '../ui/note.tsx';

export function StoreTerminal({ store }: { store: string }): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [closed, setClosed] = useState<string>();
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const element = host.current!;
    const { fontFamily, backgroundColor, color } = getComputedStyle(element);
    const terminal = new Terminal({
      fontFamily,
      fontSize: 13,
      theme: { background: backgroundColor, foreground: color },
    });
    const fit = new FitAddon();
    const resize = (): void => {
      fit.fit();
      socket.send({ type: 'resize', cols: terminal.cols, rows: terminal.rows });
    };
    const socket = openSocket<TerminalInput>(urlOf('storeTerminal', { store }), {
      opened: resize,
      received: (data) => terminal.write(data),
      closed: setClosed,
    });
    const observer = new ResizeObserver(resize);
    terminal.loadAddon(fit);
    terminal.open(element);
    terminal.onData((data) => socket.send({ type: 'input', data }));
    terminal.attachCustomKeyEventHandler((event) => {
      if (event.key !== 'Escape' || !event.shiftKey) return true;
      event.preventDefault();
      document.getElementById('main')?.focus();
      return false;
    });
    terminal.focus();
    observer.observe(element);
    setClosed(undefined);
    return () => {
      observer.disconnect();
      socket.close();
      terminal.dispose();
    };
  }, [store, attempt]);
  return (
    <div className="terminal-tab stack tight">
      {closed === undefined ? (
        <small>{t('terminal.hint')}</small>
      ) : (
        <Note
          level="warning"
          role="status"
          actions={<Button onClick={() => setAttempt(attempt + 1)}>{t('terminal.again')}</Button>}
        >
          {t('terminal.closed')} {closed}
        </Note>
      )}
      <div className="terminal-frame">
        <div ref={host} />
      </div>
    </div>
  );
}
