import { Check } from 'lucide-react';
import {
  cloneElement,
  type ComponentProps,
  type KeyboardEvent,
  type ReactElement,
  type ReactNode,
  useEffect,
  useId,
  useRef,
} from 'react';
import { t } from '../i18n/index.ts';
import { type Started, useAction } from './action.ts';
import { Button } from './button.tsx';
import { ErrorNote } from './note.tsx';
import { Values } from './values.ts';

export interface Submission<T> {
  /** `signal` is aborted when the form leaves the page. */
  submit: (values: Values, signal: AbortSignal) => Promise<T>;
  onDone?: (result: T) => void;
}

export function useSubmission<T>({ submit, onDone }: Submission<T>): {
  action: Started<T, Values>;
  onSubmit: ComponentProps<'form'>['onSubmit'];
} {
  const pending = useRef<AbortController>(null);
  useEffect(() => () => pending.current?.abort(), []);
  const run = (values: Values): Promise<T> => submit(values, (pending.current = new AbortController()).signal);
  const action = useAction({ run, onDone });
  return {
    action,
    onSubmit: (event) => {
      event.preventDefault();
      event.stopPropagation();
      action.start(new Values(new FormData(event.currentTarget)));
    },
  };
}

export function submitOnShortcut(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
}

export interface FormProps<T> extends Submission<T> {
  /** The submit button's text; without it the form saves, and says so. */
  verb?: string;
  danger?: boolean;
  onCancel?: () => void;
  /** `submit` heeds its signal, so Cancel still works once the form is sent. */
  cancellable?: boolean;
  children?: ReactNode;
}

export function Form<T>({ verb, danger, onCancel, cancellable, children, ...submission }: FormProps<T>): ReactNode {
  const { action, onSubmit } = useSubmission(submission);
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (action.error) end.current?.scrollIntoView({ block: 'nearest' });
  }, [action.error]);
  return (
    <form className="stack" onSubmit={onSubmit} onInput={() => !action.isPending && action.reset()}>
      {children}
      {action.error && <ErrorNote error={action.error} />}
      <div ref={end} className="row form-actions">
        <Button type="submit" tone={danger ? 'danger' : 'primary'} busy={action.isPending}>
          {verb ?? t('save')}
        </Button>
        {onCancel && (
          <Button disabled={action.isPending && !cancellable} onClick={onCancel}>
            {t('cancel')}
          </Button>
        )}
        {action.isSuccess && !verb && (
          <span className="status ok" role="status">
            <Check /> {t('saved')}
          </span>
        )}
      </div>
    </form>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  children: ReactElement<ComponentProps<'input'>>;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Checkbox({
  label,
  hint,
  ...input
}: { label: string; hint?: string } & ComponentProps<'input'>): ReactNode {
  return (
    <label className="checkbox">
      <input type="checkbox" {...input} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

export function Options<T extends string>({ of, name }: { of: readonly T[]; name: (value: T) => string }): ReactNode {
  return <NamedOptions of={of.map((id) => ({ id, name: name(id) }))} />;
}

export function NamedOptions({ of }: { of: { id: string; name: string; disabled?: boolean }[] }): ReactNode {
  return of.map(({ id, name, disabled }) => (
    <option key={id} value={id} disabled={disabled}>
      {name}
    </option>
  ));
}

export function NameField({ label = t('name'), ...input }: { label?: string } & ComponentProps<'input'>): ReactNode {
  return (
    <Field label={label}>
      <input name="name" maxLength={200} autoComplete="off" required {...input} />
    </Field>
  );
}
