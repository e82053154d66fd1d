import { Check, Copy, LoaderCircle, type LucideIcon, Pencil } from 'lucide-react';
import { type ComponentProps, type ReactNode, useRef, useState } from 'react';
import { t } from '../i18n/index.ts';
import { type Action, useAction } from './action.ts';
import { showError } from './toast.tsx';

export interface ButtonProps extends ComponentProps<'button'> {
  tone?: 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
  /** Names a button that shows only its icon. */
  label?: string;
  busy?: boolean;
}

export function Button({ tone, icon, label, busy, disabled, children, ...rest }: ButtonProps): ReactNode {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className={`button ${tone ?? ''} ${children ? '' : 'square'}`}
      aria-label={label}
      title={label}
      disabled={busy || disabled}
      {...rest}
    >
      {Icon && <Icon className={busy ? 'spin' : undefined} />}
      {children}
    </button>
  );
}

export function ActionButton<T>({ run, onDone, ...rest }: Action<T> & ButtonProps): ReactNode {
  const action = useAction({ run, onDone }, showError);
  // After a quick answer, the second click of a double one would land on whatever has taken this button's place.
  return <Button {...rest} busy={action.isPending} onClick={(event) => event.detail < 2 && action.start()} />;
}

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

export function EditButton({ name, onClick }: { name: string; onClick: () => void }): ReactNode {
  return <Button tone="quiet" icon={Pencil} label={t('editNamed', { name })} onClick={onClick} />;
}
