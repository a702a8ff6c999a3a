import { Component, type ReactNode } from 'react';
import { ErrorState } from '../ui/states';

/** Also catches a view whose code is gone, after an upgrade of the registry. */
export class CrashBoundary extends Component<{ children: ReactNode }, { crashed: boolean }> {
  override state = { crashed: false };

  static getDerivedStateFromError() {
    return { crashed: true };
  }

  override render() {
    if (!this.state.crashed) return this.props.children;
    const error = new Error('The registry may be unreachable, or newer than this page.');
    return <ErrorState error={error} onRetry={() => location.reload()} />;
  }
}
