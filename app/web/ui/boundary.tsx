import { Component, type ReactNode } from 'react';
import { t } from '../i18n/index.ts';
import { Button } from './button.tsx';
import { ErrorNote } from './note.tsx';

/** Keeps the navigation usable when a view cannot render, as when an upgrade has replaced its script. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <div className="padded">
        <ErrorNote error={this.state.error}>
          <Button onClick={() => location.reload()}>{t('reload')}</Button>
        </ErrorNote>
      </div>
    );
  }
}
