import { Check } from 'lucide-react';
import { type ComponentProps, cloneElement, type ReactElement, type ReactNode, useId } from 'react';
import { t } from '../i18n/index.ts';
import { type Started, useAction } from './action.ts';
import { Button } from './button.tsx';
import { ErrorNote } from './note.tsx';

/** A submitted form's values, by field name. */
export class Values {
  constructor(private readonly data: FormData) {}

  all(name: string): string[] {
    return this.data.getAll(name).filter((value) => typeof value === 'string');
  }

  raw(name: string): string {
    return this.all(name)[0] ?? '';
  }

  text(name: string): string {
    return this.raw(name).trim();
  }

  flag(name: string): boolean {
    return this.data.has(name);
  }

  number(name: string): number | undefined {
    return this.text(name) ? Number(this.text(name)) : undefined;
  }

  list(name: string, separator = /\n/): string[] {
    return this.raw(name)
      .split(separator)
      .map((part) => part.trim())
      .filter(Boolean);
  }

  /** Lines of a name, `mark` and a value. An error gives the line's number, as its text may be secret. */
  pairs(name: string, mark: string): Record<string, string> | undefined {
    const entries = this.list(name).map((line, index) => {
      const at = line.indexOf(mark);
      if (at < 1) throw new Error(t('badPair', { line: index + 1, mark }));
      return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
    });
    return entries.length ? Object.fromEntries(entries) : undefined;
  }
}

export interface Submission<T> {
  submit: (values: Values) => Promise<T>;

  onDone?: (result: T) => void;
}

export function useSubmission<T>({ submit, onDone }: Submission<T>): {
  action: Started<T, Values>;
  onSubmit: ComponentProps<'form'>['onSubmit'];
} {
  const action = useAction({ run: submit, onDone });
  return {
    action,
    onSubmit: (event) => {
      event.preventDefault();
      event.stopPropagation();
      action.start(new Values(new FormData(event.currentTarget)));
    },
  };
}

export interface FormProps<T> extends Submission<T> {
  /** The submit button's text; without it the form saves, and says so. */
  verb?: string;
  danger?: boolean;
  onCancel?: () => void;
  children?: ReactNode;
}

export function Form<T>({ verb, danger, onCancel, children, ...submission }: FormProps<T>): ReactNode {
  const { action, onSubmit } = useSubmission(submission);
  return (
    <form className="stack" onSubmit={onSubmit} onInput={() => !action.isPending && action.reset()}>
      {children}
      {action.error && <ErrorNote error={action.error} />}
      <div className="row form-actions">
        <Button type="submit" tone={danger ? 'danger' : 'primary'} busy={action.isPending}>
          {verb ?? t('save')}
        </Button>
        {onCancel && <Button onClick={onCancel}>{t('cancel')}</Button>}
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
