import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { editYaml, type Edits } from '../../dataset/documents.js';
import { privatePath } from '../../dataset/private-folder.js';
import { withHash, type Repo } from '../../dataset/repo.js';
import { writeAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import type { Entry } from '../../platform/file-tree.js';
import { isWithin } from '../../platform/locations.js';
import { readText } from '../../platform/text-file.js';
import { findCode } from '../../repos/code.js';
import { keepIgnoredFiles } from '../../repos/write-repo.js';
import { withFolders } from '../../sandbox/delta.js';
import { writeEntries } from '../../sandbox/local/files.js';
import type { Progress } from '../../sandbox/sandbox.js';

/** Each snapshot that is replaced stays in the private folder, since git may never have seen it. */
function replaceSnapshot(dataset: Dataset, name: string, folder: string, files: Entry[]): void {
  const fresh = privatePath(dataset, 'sources', `${name}.new`);
  const first = privatePath(dataset, 'sources', `${name}.previous`);
  let previous = first;
  for (let number = 2; existsSync(previous); number++) previous = `${first}-${number}`;
  rmSync(fresh, { recursive: true, force: true });
  mkdirSync(fresh, { recursive: true });
  writeEntries(fresh, withFolders(files));
  renameSync(folder, previous);
  renameSync(fresh, folder);
  keepIgnoredFiles(dataset, name, folder, files);
}

/** The repository as it would be at another commit, folder or image, and a function that makes it so. */
export async function movedTo(
  dataset: Dataset,
  repo: Repo,
  to: string,
  progress: Progress,
): Promise<{ moved: Repo; save: () => void }> {
  const { name, file, spec, source } = repo;
  const path = join(dataset.root, file);
  const move = (changes: Partial<Repo>, edits: Edits, first?: () => void) => ({
    moved: withHash({ ...repo, ...changes }),
    save() {
      first?.();
      writeAtomic(path, editYaml(readText(path, file, 'Restore it.'), edits));
    },
  });

  if (source.kind === 'image') {
    if (!repo.recipe) return move({ spec: { ...spec, image: { name: to } } }, { 'image.name': to });
    const hint =
      'Change the Dockerfile; `paranoia check` then names each patch that no longer applies.';
    throw new InputError({ file, message: 'its Dockerfile is its pin', hint });
  }
  const whereabouts = source.kind === 'git' ? { from: source.url, commit: to } : { from: to };
  const code = await findCode(dataset, name, { ...progress, ...whereabouts });
  if (source.kind === 'git' && 'commit' in code.source) {
    const { commit } = code.source;
    return move({ source: { ...source, commit } }, { 'source.commit': commit });
  }

  const folder = resolve(dirname(path), 'path' in spec.source ? spec.source.path : '');
  const changes = { source: { kind: 'path', files: code.files } } as const;
  // A source elsewhere is someone's checkout or another repository's, so the folder stays as it is.
  return isWithin(dirname(path), folder)
    ? move(changes, { origin: code.origin }, () =>
        replaceSnapshot(dataset, name, folder, code.files),
      )
    : move(changes, { origin: code.origin, 'source.path': relative(dirname(path), resolve(to)) });
}
