import { X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { t } from '../i18n/index.ts';
import { ErrorNote } from './note.tsx';

let show: ((error: Error) => void) | undefined;

export function showError(error: Error): void {
  show?.(error);
}

/** The last failed action, until it is dismissed. */
export function Toast(): ReactNode {
  const [error, setError] = useState<Error>();
  useEffect(() => {
    show = setError;
  }, []);
  if (!error) return null;
  return (
    <div className="toast">
      <ErrorNote error={error}>
        <button
          type="button"
          className="button quiet square"
          aria-label={t('close')}
          onClick={() => setError(undefined)}
        >
          <X />
        </button>
      </ErrorNote>
    </div>
  );
}
