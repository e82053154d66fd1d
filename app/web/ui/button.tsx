import { LoaderCircle, type LucideIcon, Pencil, Plus } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { t } from '../i18n/index.ts';
import { type Action, setFailure, useAction } from './action.ts';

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
  const action = useAction({ run, onDone }, setFailure);
  // After a quick answer, the second click of a double one would land on whatever has taken this button's place.
  return <Button {...rest} busy={action.isPending} onClick={(event) => event.detail < 2 && action.start()} />;
}

export function EditButton({ name, onClick }: { name: string; onClick: () => void }): ReactNode {
  return <Button tone="quiet" icon={Pencil} label={t('editNamed', { name })} onClick={onClick} />;
}

export function AddButton({ verb, onClick }: { verb: string } & Pick<ButtonProps, 'onClick'>): ReactNode {
  return (
    <Button icon={Plus} onClick={onClick}>
      {verb}
    </Button>
  );
}
