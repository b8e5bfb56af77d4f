import { Component, type ReactNode } from 'react';
import { errorMessage } from '../platform/errors.js';
import { styled } from '../views/spans.js';
import { Page } from './screens/page.js';
import { StudioContext, type Studio } from './studio.js';

/** A screen that cannot read its files shows why, and the rest of the studio goes on. */
class Guard extends Component<{ children: ReactNode }, { message?: string }> {
  override state: { message?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { message: errorMessage(error) };
  }

  override render() {
    const { message } = this.state;
    return message === undefined ? (
      this.props.children
    ) : (
      <Page title="Cannot show this" lines={[styled('red', message)]} />
    );
  }
}

/** Screens under the top one stay mounted, and so keep their place. */
export function App({ studio }: { studio: Studio }) {
  return studio.stack.map(({ key, element }, at) => (
    <StudioContext key={key} value={{ studio, isOnTop: at === studio.stack.length - 1 }}>
      <Guard>{element}</Guard>
    </StudioContext>
  ));
}
