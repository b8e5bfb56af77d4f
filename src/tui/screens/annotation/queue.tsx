// Every annotation screen goes through a queue one item at a time, and ends on a last page. This
// file holds what they share: the position, the progress, and the keys that skip and go back.

import { Fragment, useMemo, useState, type ComponentProps, type ReactElement } from 'react';
import { clamp } from '../../../views/layout.js';
import { Page } from '../../components/screen.js';
import { tryReading, useStudio } from '../../hooks.js';
import { bind, type Keys } from '../../keys.js';

type QueueCursor = ReturnType<typeof useQueueCursor>;

/**
 * Tracks the position in a queue, and which of its items are saved. The position after the last
 * item is the last page. By default the cursor starts at the first item that is not saved.
 */
export function useQueueCursor(ids: string[], alreadySaved: Iterable<string> = [], start?: number) {
  const [saved, setSaved] = useState(() => new Set(alreadySaved));
  function findUnsaved(from: number): number {
    const found = ids.findIndex((id, index) => index >= from && !saved.has(id));
    return found < 0 ? ids.length : found;
  }
  const [index, setIndex] = useState(() => start ?? findUnsaved(0));
  const id = ids[index];
  return {
    index,
    /** The current item's id, or undefined on the last page. */
    id,
    /** The position as a title shows it, such as "2 of 5". */
    position: `${index + 1} of ${ids.length}`,
    isSaved: id !== undefined && saved.has(id),
    savedCount: saved.size,
    unsavedCount: ids.length - saved.size,
    move: (by: number) => setIndex(clamp(index + by, 0, ids.length)),
    goToUnsaved: () => setIndex(findUnsaved(0)),
    /** Notes that the current item has been saved, and moves on. */
    finishItem({ skipSaved = false } = {}): void {
      if (id !== undefined) setSaved(new Set(saved).add(id));
      setIndex(skipSaved ? findUnsaved(index + 1) : index + 1);
    },
  };
}

/** What the screen for one item receives. It passes `title` and `queueKeys` on to its `Screen`. */
export interface QueueItemProps<T> {
  item: T;
  title: string;
  queueKeys: Keys;
}

type LastPage = ComponentProps<typeof Page>;

interface QueueScreenProps<T> {
  cursor: QueueCursor;
  /** What the help calls an item, such as "episode". */
  noun: string;
  title: string;
  /** Further keys that lead through the queue. They work on the last page too. */
  keys?: Keys;
  /** If reading an item fails, the error is shown in its place, and the user can skip it. */
  readItem: (id: string) => T;
  buildLastPage: () => LastPage;
  children: (props: QueueItemProps<T>) => ReactElement;
}

/** Shows the queue's current item, or its last page. */
export function QueueScreen<T extends object>(props: QueueScreenProps<T>) {
  const { cursor, noun, title, keys, readItem, buildLastPage, children } = props;
  const { id, index } = cursor;
  const { value: item, errorLines } = useMemo(() => tryReading(() => id && readItem(id)), [id]);

  const queueKeys = [
    id !== undefined && bind('s', 'skip', `the next ${noun}, without saving`, () => cursor.move(1)),
    index > 0 && bind('p', 'previous', `the ${noun} before`, () => cursor.move(-1)),
    keys,
  ];
  if (id === undefined) return <LastPageScreen build={buildLastPage} queueKeys={queueKeys} />;
  if (!item) return <Page title={title} lines={errorLines} keys={queueKeys} />;
  // The key gives each item a fresh state, such as its own scroll position.
  return <Fragment key={id}>{children({ item, title, queueKeys })}</Fragment>;
}

/** The page may hold a slow report, so it is built again only when files change. */
function LastPageScreen({ build, queueKeys }: { build: () => LastPage; queueKeys: Keys }) {
  const { title, lines, keys } = useMemo(build, [useStudio().filesVersion]);
  return <Page title={title} lines={lines} keys={[keys, queueKeys]} />;
}
