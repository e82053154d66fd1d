import type { ReactNode } from 'react';
import { CopyField } from '../ui/copy-field.tsx';
import { Dialog } from '../ui/dialog.tsx';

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
