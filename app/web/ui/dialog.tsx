import { Trash2, X } from 'lucide-react';
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';
import type { Client } from '../../contract/client.ts';
import { cancellableApi } from '../api/client.ts';
import { t } from '../i18n/index.ts';
import type { Action } from './action.ts';
import { Button, type ButtonProps } from './button.tsx';
import { Form, type FormProps } from './form.tsx';
import type { Values } from './values.ts';

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('input:enabled, select, textarea')?.focus();
    // Closing, unlike removal, hands the focus back to the opener.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} aria-labelledby={id} onClose={onClose}>
      <div className="row nowrap">
        <h2 id={id} className="grow">
          {title}
        </h2>
        <Button tone="quiet" icon={X} label={t('close')} onClick={onClose} />
      </div>
      {children}
    </dialog>
  );
}

export function FormDialog<T>({ title, onClose, onDone = onClose, ...form }: DialogProps & FormProps<T>): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...form} onDone={onDone} onCancel={onClose} />
    </Dialog>
  );
}

interface ConfirmProps<T> extends Action<T>, ButtonProps {
  question: string;
  consequence: string;
  verb: string;
}

export function ConfirmButton<T>({ question, consequence, verb, run, onDone, ...button }: ConfirmProps<T>): ReactNode {
  const [asking, setAsking] = useState(false);
  const finish = (result: T): void => {
    setAsking(false);
    onDone?.(result);
  };
  return (
    <>
      <Button {...button} onClick={() => setAsking(true)} />
      {asking && (
        <FormDialog
          title={question}
          verb={verb}
          danger
          submit={() => run()}
          onDone={finish}
          onClose={() => setAsking(false)}
        >
          <p>{consequence}</p>
        </FormDialog>
      )}
    </>
  );
}

export function RemoveButton<T>({ name, ...rest }: Action<T> & { name: string; consequence: string }): ReactNode {
  const words = { label: t('removeNamed', { name }), question: t('removeQuestion', { name }), verb: t('remove') };
  return <ConfirmButton tone="quiet" icon={Trash2} {...words} {...rest} />;
}

interface CheckedProps<T> extends DialogProps {
  /** Cancel ends the calls of this client. */
  save: (values: Values, client: Client) => Promise<T>;
  onDone?: (result: T) => void;
}

/** For what the server tries out before it saves, such as a key. */
export function CheckAndSaveDialog<T>({ save, ...dialog }: CheckedProps<T>): ReactNode {
  const submit = (values: Values, signal: AbortSignal): Promise<T> => save(values, cancellableApi(signal));
  return <FormDialog verb={t('checkAndSave')} submit={submit} cancellable {...dialog} />;
}
