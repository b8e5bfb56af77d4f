import { useMemo, useState } from 'react';
import {
  deletePath,
  openEditor,
  readLines,
  resolveInCopy,
  searchFiles,
  spliceLines,
} from '../../../authoring/working-copy/edit-files.js';
import type { AddedLine as FileLine } from '../../../dataset/pair/patch.js';
import { styled } from '../../../views/spans.js';
import { bind, type Binding } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useList } from '../../hooks/use-list.js';
import { useTask } from '../../hooks/use-task.js';
import { useSize, useStudio, type Studio } from '../../studio.js';
import type { EditSession } from './session.js';

/** The keys for a run of lines in one file, wherever they are shown. */
function lineKeys(
  studio: Studio,
  session: EditSession,
  lines: FileLine[],
  done?: () => void,
): Binding[] {
  const [head] = lines;
  if (!head) return [];
  const { path, line } = head;
  const text = lines.map((each) => each.text).join('\n');
  const splice = (first: number, count: number, typed: string | null) => {
    done?.();
    return session.change(() => spliceLines(session.copy, path, { first, count }, typed));
  };
  const type = async (title: string, start: string, first: number, count: number) => {
    const typed = await studio.ask(title, start, { multiline: true });
    if (typed !== undefined) await splice(first, count, typed);
  };
  const indentation = /^\s*/.exec(head.text)?.[0] ?? '';
  return [
    bind('r', 'replace', 'replace these lines', () =>
      type(`Replace ${path}:${line}`, text, line, lines.length),
    ),
    bind('d', 'delete', 'delete these lines', () => splice(line, lines.length, null)),
    bind('o', 'insert', 'insert lines below', () =>
      type(`Insert below line ${line + lines.length - 1}`, indentation, line + lines.length, 0),
    ),
    bind('O', '', 'insert lines above', () =>
      type(`Insert above line ${line}`, indentation, line, 0),
    ),
    bind('e', '', 'open it in $EDITOR', () =>
      session.outside(() =>
        openEditor(session.copy.folder, resolveInCopy(session.copy, path), line),
      ),
    ),
    ...session.markKey(text.trim() ? { path, quote: text.trim() } : undefined),
  ];
}

export function FileLines({
  session,
  path,
  start = 1,
}: {
  session: EditSession;
  path: string;
  start?: number;
}) {
  const studio = useStudio();
  const lines = useMemo(
    () => readLines(session.copy, path).map((text, at) => ({ path, line: at + 1, text })),
    [studio.revision],
  );
  const [anchor, setAnchor] = useState<number>();
  const list = useList(lines, {
    size: useSize(),
    start: start - 1,
    text: ({ text }) => text,
    empty: 'An empty file. Press o to add lines.',
    row: (each) => [
      styled('dim', `${each.line}`.padStart(4)),
      ...(chosen.includes(each) ? [styled('yellow', `▌${each.text}`)] : [` ${each.text}`]),
    ],
  });
  const cursor = list.current?.line ?? 0;
  const chosen: FileLine[] = lines.slice(
    Math.min(anchor ?? cursor, cursor) - 1,
    Math.max(anchor ?? cursor, cursor),
  );
  const stop = () => setAnchor(undefined);
  const keys = lines.length
    ? lineKeys(studio, session, chosen, stop)
    : lineKeys(studio, session, [{ path, line: 0, text: '' }]).filter(
        ({ keys: [key] }) => key === 'o',
      );
  const bindings = [
    ...keys,
    anchor === undefined
      ? bind('v', 'select', 'select several lines', () => setAnchor(cursor))
      : bind('v esc', 'unselect', 'drop the selection', stop),
    session.undoKey(),
  ];
  return (
    <Frame
      title={session.title}
      body={() => list.draw(path)}
      controls={[{ bindings }, list.controls]}
    />
  );
}

export function SearchResults({ session, query }: { session: EditSession; query: string }) {
  const studio = useStudio();
  const { value: hits } = useTask('searching', () => searchFiles(session.copy, query), [
    studio.revision,
  ]);
  const list = useList(hits ?? [], {
    size: useSize(),
    text: ({ path, text }) => `${path} ${text}`,
    empty: hits ? 'It is nowhere in these files.' : 'Searching…',
    row: ({ path, line, text }) => [styled('cyan', `${path}:${line}`), ` ${text.trim()}`],
  });
  const bindings = [
    ...list.on('enter l right', 'open', 'see it in its file', ({ path, line }) =>
      studio.push(<FileLines session={session} path={path} start={line} />),
    ),
    ...lineKeys(studio, session, list.current ? [list.current] : []).map((key) =>
      key.hint === 'insert' ? { ...key, hint: undefined } : key,
    ),
    ...list.on('D', 'delete file', 'delete its whole file', ({ path }) =>
      session.change(() => deletePath(session.copy, path)),
    ),
    session.undoKey(),
  ];
  return (
    <Frame
      title={session.title}
      body={() => list.draw(`Lines with "${query}"`)}
      controls={[{ bindings }, list.controls]}
    />
  );
}
