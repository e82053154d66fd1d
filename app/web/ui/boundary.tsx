import { Component, type ReactNode } from 'react';

export class Boundary extends Component<{ fallback: (error: Error) => ReactNode; children: ReactNode }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    return this.state.error ? this.props.fallback(this.state.error) : this.props.children;
  }
}
