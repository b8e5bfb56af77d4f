import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { useMemo } from 'react';
import { toggleTracking } from '../../../authoring/evidence.js';
import { isFixture, toPatchPath, type Part } from '../../../authoring/parts.js';
import {
  deletePath,
  listFiles,
  openEditor,
  openShell,
  resolveInCopy,
  saveCheckpoint,
  spliceLines,
} from '../../../authoring/working-copy/edit-files.js';
import { openWorkingCopy } from '../../../authoring/working-copy/working-copy.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { readDraft } from '../../../dataset/draft.js';
import { readPatch } from '../../../dataset/pair/patch.js';
import { split } from '../../../views/layout.js';
import { renderPatch } from '../../../views/patch.js';
import { styled } from '../../../views/spans.js';
import { bind } from '../../bindings.js';
import { Frame } from '../../frame.js';
import { useList } from '../../hooks/use-list.js';
import { useScroll } from '../../hooks/use-scroll.js';
import { useTask } from '../../hooks/use-task.js';
import { useSize, useStudio, type Studio } from '../../studio.js';
import { askUntil } from '../ask-until.js';
import { FileLines, SearchResults } from './lines.js';
import { EditSession } from './session.js';

/** Files, and before them each folder with a slash at its end. */
function withFolderRows(files: string[]): string[] {
  const rows = new Set<string>();
  for (const file of files) {
    for (let up = posix.dirname(file); up !== '.'; up = posix.dirname(up)) rows.add(`${up}/`);
  }
  return [...rows, ...files].sort();
}

function Files({ session, first }: { session: EditSession; first: string[] }) {
  const studio = useStudio();
  const { copy, dataset } = session;
  const { value: files = first } = useTask('listing', () => listFiles(copy), [studio.revision]);
  const rows = useMemo(() => withFolderRows(files), [files]);
  const draft = useMemo(() => readDraft(dataset, copy.id), [studio.revision]);
  const where = isFixture(copy.part) ? (copy.part === 'setup' ? 'both' : copy.part) : undefined;
  const untracked = (where && draft.spec.untracked?.[where]) ?? [];
  const bare = (row: string) => row.replace(/\/$/, '');

  const { a, b, join } = split(useSize(), { width: 64, height: 13 });
  const list = useList(rows, {
    size: a,
    text: String,
    row: (path) => [
      path.endsWith('/') ? styled('cyan', path) : path,
      styled('yellow', untracked.includes(bare(path)) ? '  untracked' : ''),
    ],
  });
  const changes = useMemo(() => {
    const patch = draft.folder.read(toPatchPath(copy.part), readPatch);
    return patch
      ? renderPatch(patch)
      : [styled('dim', 'None yet. Each edit is saved as you make it.')];
  }, [draft]);
  const text = useScroll(changes, b);

  async function search(): Promise<void> {
    const query = await studio.ask('Search every file for', draft.spec.evidence?.terms?.[0]);
    if (query) studio.push(<SearchResults session={session} query={query} />);
  }

  async function add(): Promise<void> {
    const path = await askUntil(
      studio,
      "The new file's path",
      list.current?.replace(/[^/]*$/, ''),
      (given) => {
        if (existsSync(resolveInCopy(copy, given)) || given.endsWith('/'))
          throw new Error(`${given} exists already, or names a folder.`);
        return given;
      },
    );
    const content = path
      ? await studio.ask(`The text of ${path}`, '', { multiline: true })
      : undefined;
    if (path && content !== undefined)
      await session.change(() => spliceLines(copy, path, { first: 1, count: 0 }, content));
  }

  const isFile = !list.current?.endsWith('/');
  const bindings = [
    ...(isFile
      ? list.on('enter l right', 'open', 'edit its lines', (path) =>
          studio.push(<FileLines session={session} path={path} />),
        )
      : []),
    bind('s', 'search', 'search the text of every file', search),
    ...list.on('d', 'delete', 'delete this file or folder', (path) =>
      session.change(() => deletePath(copy, path)),
    ),
    session.undoKey(),
    bind('a', 'add', 'add a file', add),
    ...list.on('e', '', 'open it in $EDITOR', (path) =>
      session.outside(() => openEditor(copy.folder, resolveInCopy(copy, path))),
    ),
    bind('!', 'shell', 'open a shell here; its edits and commits are captured', () =>
      session.outside(() => openShell(copy)),
    ),
    ...(where
      ? list.on('t', '', 'leave it out of the commit, or put it back', (path) => {
          toggleTracking(dataset, copy.id, where, bare(path));
          studio.changed();
        })
      : []),
    ...session.markKey(list.current ? { path: bare(list.current) } : undefined),
  ];
  const body = () =>
    join(
      list.draw('Files'),
      text.draw(
        session.conflicts.length ? 'The saved patch, which no longer fits' : 'Changes',
        'J/K',
      ),
    );
  return (
    <Frame title={session.title} body={body} controls={[{ bindings }, list.controls, text.aside]} />
  );
}

export function editPart(
  studio: Studio,
  dataset: Dataset,
  id: string,
  part: Part,
): Promise<unknown> {
  return studio.work('opening the working copy', async (job) => {
    const copy = await openWorkingCopy(dataset, id, part, job);
    const session = new EditSession(studio, dataset, copy, await saveCheckpoint(copy));
    // Edits from a shell that was never left are taken in, and so is a new run's seed.
    if (!copy.conflicts.length) await session.capture();
    studio.push(<Files session={session} first={await listFiles(copy)} />);
    if (copy.conflicts.length) {
      studio.fail(
        [
          'Parts of the saved patch no longer fit. Make those edits again. The first edit saves this copy in its place, without them.',
          ...copy.conflicts,
        ].join('\n  '),
      );
    }
  });
}
