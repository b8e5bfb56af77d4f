// The files of a part's working copy, beside the patch that the edits have made so far.
import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { useMemo } from 'react';
import { toggleTracking } from '../../../authoring/evidence.js';
import { isFixture, toPatchPath, type Part } from '../../../authoring/parts.js';
import {
  listCopyFiles,
  openShell,
  resolveInCopy,
  saveCheckpoint,
  spliceLines,
} from '../../../authoring/working-copy/edit-files.js';
import { openWorkingCopy } from '../../../authoring/working-copy/working-copy.js';
import type { Dataset } from '../../../dataset/dataset.js';
import { readDraft } from '../../../dataset/draft.js';
import { readPatch } from '../../../dataset/pair/patch.js';
import { renderPatch } from '../../../views/patch.js';
import { styled } from '../../../views/spans.js';
import { useList } from '../../components/list.js';
import { ListScreen } from '../../components/screen.js';
import { useStudio, useTask } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { FileLines, SearchResults } from './lines.js';
import { EditSession } from './session.js';

export function openPartEditor(
  studio: Studio,
  dataset: Dataset,
  id: string,
  part: Part,
): Promise<void> {
  return studio.runJob('opening the working copy', async (job) => {
    const copy = await openWorkingCopy(dataset, id, part, job);
    const session = new EditSession(studio, dataset, copy, await saveCheckpoint(copy));
    // The copy may hold edits that were never saved: those from a shell that is still open, or the
    // reference's edits, with which a new excess run starts.
    if (!copy.conflicts.length) await session.save();
    studio.push(<FileList session={session} initialFiles={await listCopyFiles(copy)} />);
    if (copy.conflicts.length) {
      const advice =
        'Parts of the saved patch no longer fit. Make those edits again. The first edit saves this copy in its place, without them.';
      studio.showError([advice, ...copy.conflicts].join('\n  '));
    }
  });
}

/** Adds a row for each folder, which ends in a slash. */
function addFolders(files: string[]): string[] {
  const paths = new Set(files);
  for (const file of files) {
    for (let folder = posix.dirname(file); folder !== '.'; folder = posix.dirname(folder))
      paths.add(`${folder}/`);
  }
  return [...paths].sort();
}

const trimSlash = (path: string) => path.replace(/\/$/, '');

/** The key under `untracked` in pair.md that a part edits. A run has none. */
function findUntrackedKey(part: Part) {
  if (!isFixture(part)) return undefined;
  return part === 'setup' ? 'both' : part;
}

function FileList({ session, initialFiles }: { session: EditSession; initialFiles: string[] }) {
  const studio = useStudio();
  const { copy, dataset } = session;
  const { value: files = initialFiles } = useTask('listing', () => listCopyFiles(copy), [
    studio.filesVersion,
  ]);
  const paths = useMemo(() => addFolders(files), [files]);
  const list = useList(paths, { searchText: String });

  const draft = useMemo(() => readDraft(dataset, copy.id), [studio.filesVersion]);
  const untrackedKey = findUntrackedKey(copy.part);
  const untracked = (untrackedKey && draft.spec.untracked?.[untrackedKey]) ?? [];
  const changes = useMemo(() => {
    const patch = draft.folder.read(toPatchPath(copy.part), readPatch);
    return patch
      ? renderPatch(patch)
      : [styled('dim', 'None yet. Each edit is saved as you make it.')];
  }, [draft]);

  async function search(): Promise<void> {
    const query = await studio.ask('Search every file for', draft.spec.evidence?.terms?.[0]);
    if (query) studio.push(<SearchResults session={session} query={query} />);
  }

  async function addFile(): Promise<void> {
    const folder = list.selected?.replace(/[^/]*$/, '');
    const path = await studio.askUntilValid("The new file's path", folder, (typed) => {
      if (!existsSync(resolveInCopy(copy, typed)) && !typed.endsWith('/')) return typed;
      throw new Error(`${typed} exists already, or names a folder.`);
    });
    if (!path) return;
    const text = await studio.ask(`The text of ${path}`, '', { multiline: true });
    if (text !== undefined)
      await session.edit(() => spliceLines(copy, path, { first: 1, count: 0 }, text));
  }

  const keys = [
    !list.selected?.endsWith('/') &&
      list.bind('enter l right', 'open', 'edit its lines', (path) =>
        studio.push(<FileLines session={session} path={path} />),
      ),
    bind('s', 'search', 'search the text of every file', search),
    list.bind('d', 'delete', 'delete this file or folder', (path) => session.delete(path)),
    session.bindUndo(),
    bind('a', 'add', 'add a file', addFile),
    list.bind('e', '', 'open it in $EDITOR', (path) => session.openInEditor(path)),
    bind('!', 'shell', 'open a shell here; its edits and commits are captured', () =>
      session.editOutside(() => openShell(copy)),
    ),
    untrackedKey &&
      list.bind('t', '', 'leave it out of the commit, or put it back', (path) => {
        toggleTracking(dataset, copy.id, untrackedKey, trimSlash(path));
        studio.markFilesChanged();
      }),
    list.selected !== undefined && session.bindMarkEvidence({ path: trimSlash(list.selected) }),
  ];
  const drawPath = (path: string) => [
    path.endsWith('/') ? styled('cyan', path) : path,
    styled('yellow', untracked.includes(trimSlash(path)) ? '  untracked' : ''),
  ];
  const title = session.conflicts.length ? 'The saved patch, which no longer fits' : 'Changes';
  return (
    <ListScreen
      title={session.title}
      heading="Files"
      keys={keys}
      list={list}
      columns={[{ cell: drawPath }]}
      text={{ title, lines: changes, listSize: { width: 64, height: 13 } }}
    />
  );
}
