// The two screens that edit single lines of a working copy: one file, and the results of a search.
import { useMemo, useState } from 'react';
import {
  readCopyLines,
  searchFiles,
  spliceLines,
} from '../../../authoring/working-copy/edit-files.js';
import { styled } from '../../../views/spans.js';
import { useList, type Column } from '../../components/list.js';
import { ListScreen } from '../../components/screen.js';
import { useStudio, useTask } from '../../hooks.js';
import { bind, type Keys } from '../../keys.js';
import type { Studio } from '../../studio.js';
import type { EditSession } from './session.js';

interface FileLine {
  path: string;
  line: number;
  text: string;
}

/** The keys that edit consecutive lines of one file. `onEdit` is called before each edit. */
function bindLineEdits(
  studio: Studio,
  session: EditSession,
  lines: FileLine[],
  onEdit?: () => void,
): Keys {
  if (!lines[0]) return [];
  const { path, line } = lines[0];
  const text = lines.map((each) => each.text).join('\n');
  const indentation = /^\s*/.exec(lines[0].text)?.[0] ?? '';
  const selection = { first: line, count: lines.length };
  const after = line + lines.length;

  function splice(range: typeof selection, replacement: string | null): Promise<void> {
    onEdit?.();
    return session.edit(() => spliceLines(session.copy, path, range, replacement));
  }

  async function askAndSplice(title: string, initialText: string, range: typeof selection) {
    const typed = await studio.ask(title, initialText, { multiline: true });
    if (typed !== undefined) await splice(range, typed);
  }

  const insertBelow = bind('o', 'insert', 'insert lines below', () =>
    askAndSplice(`Insert below line ${after - 1}`, indentation, { first: after, count: 0 }),
  );
  // Line 0 stands for an empty file.
  if (line === 0) return insertBelow;
  return [
    bind('r', 'replace', 'replace these lines', () =>
      askAndSplice(`Replace ${path}:${line}`, text, selection),
    ),
    bind('d', 'delete', 'delete these lines', () => splice(selection, null)),
    insertBelow,
    bind('O', '', 'insert lines above', () =>
      askAndSplice(`Insert above line ${line}`, indentation, { first: line, count: 0 }),
    ),
    bind('e', '', 'open it in $EDITOR', () => session.openInEditor(path, line)),
    text.trim() !== '' && session.bindMarkEvidence({ path, quote: text.trim() }),
  ];
}

export function FileLines(props: { session: EditSession; path: string; initialLine?: number }) {
  const { session, path, initialLine = 1 } = props;
  const studio = useStudio();
  const lines = useMemo(
    () => readCopyLines(session.copy, path).map((text, index) => ({ path, line: index + 1, text })),
    [studio.filesVersion],
  );
  const list = useList(lines, { initialIndex: initialLine - 1, searchText: ({ text }) => text });

  // The selection reaches from the anchor to the cursor. With no anchor, it is the cursor's line.
  const [anchor, setAnchor] = useState<number>();
  const cursor = list.selected?.line ?? 0;
  const first = Math.min(anchor ?? cursor, cursor);
  const last = Math.max(anchor ?? cursor, cursor);
  const selection = lines.length ? lines.slice(first - 1, last) : [{ path, line: 0, text: '' }];
  const dropSelection = () => setAnchor(undefined);

  const keys = [
    bindLineEdits(studio, session, selection, dropSelection),
    anchor === undefined
      ? bind('v', 'select', 'select several lines', () => setAnchor(cursor))
      : bind('v esc', 'unselect', 'drop the selection', dropSelection),
    session.bindUndo(),
  ];
  const columns: Column<FileLine>[] = [
    {
      width: `${lines.length}`.length,
      alignRight: true,
      cell: ({ line }) => styled('dim', `${line}`),
    },
    {
      cell: ({ line, text }) =>
        line >= first && line <= last ? styled('yellow', `▌${text}`) : ` ${text}`,
    },
  ];
  return (
    <ListScreen
      title={session.title}
      heading={path}
      keys={keys}
      list={list}
      columns={columns}
      empty="An empty file. Press o to add lines."
    />
  );
}

const drawMatch = ({ path, line, text }: FileLine) => [
  styled('cyan', `${path}:${line}`),
  ` ${text.trim()}`,
];

export function SearchResults({ session, query }: { session: EditSession; query: string }) {
  const studio = useStudio();
  const { value: matches } = useTask('searching', () => searchFiles(session.copy, query), [
    studio.filesVersion,
  ]);
  const list = useList(matches ?? [], { searchText: ({ path, text }) => `${path} ${text}` });
  const keys = [
    list.bind('enter l right', 'open', 'see it in its file', ({ path, line }) =>
      studio.push(<FileLines session={session} path={path} initialLine={line} />),
    ),
    list.bind('D', 'delete file', 'delete its whole file', ({ path }) => session.delete(path)),
    session.bindUndo(),
    list.selected && bindLineEdits(studio, session, [list.selected]),
  ];
  return (
    <ListScreen
      title={session.title}
      heading={`Lines with "${query}"`}
      keys={keys}
      list={list}
      columns={[{ cell: drawMatch }]}
      empty={matches ? 'It is nowhere in these files.' : 'Searching…'}
    />
  );
}
