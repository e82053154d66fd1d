import { Check, Copy } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { t } from '../i18n/index.ts';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';

export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);
  const copy = (): void => {
    input.current?.select();
    // `navigator.clipboard` does not exist on plain HTTP over a LAN.
    setCopied(document.execCommand('copy'));
  };
  return (
    <div className="row nowrap">
      <input ref={input} className="mono grow" aria-label={label} value={value} readOnly />
      <Button icon={copied ? Check : Copy} onClick={copy}>
        {t(copied ? 'copied' : 'copy')}
      </Button>
    </div>
  );
}

export interface Credential {
  title: string;
  hint: string;
  value: string;
}

export function ShownOnce({ title, hint, value, onClose }: Credential & { onClose: () => void }): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{hint}</p>
      <CopyField label={title} value={value} />
    </Dialog>
  );
}
