import { EnvironmentError, errorMessage, InputError } from '../platform/errors.js';
import { tail } from '../platform/text.js';
import { fetchCommit } from '../sandbox/git-source.js';
import type { Progress } from '../sandbox/sandbox.js';
import { gitIn } from './history.js';

const unknown = (where: string, revision: string) =>
  new InputError({
    message: `${where} has no commit, branch or tag "${revision}"`,
    hint: "Give a commit's id, a branch, a tag or HEAD.",
  });

const idOf = async (folder: string, revision: string): Promise<string> =>
  (await gitIn(folder, 'rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`)).trim();

/** The full id of a commit of the git repository in `folder`. */
export async function pinInFolder(folder: string, revision: string): Promise<string> {
  const prefix = await gitIn(folder, 'rev-parse', '--show-prefix').catch(() => undefined);
  if (prefix?.trim() !== '') {
    const hint = 'Name its top folder, or leave the commit out to take a snapshot.';
    throw new InputError({ file: folder, message: 'not the top of a git repository', hint });
  }
  return idOf(folder, revision).catch(() => {
    throw unknown(folder, revision);
  });
}

async function remoteRefs(url: string, { signal, onStep }: Progress): Promise<Map<string, string>> {
  const { simpleGit, remoteUrl } = await import('simple-git');
  onStep?.(`asking ${url} for its branches and tags`);
  try {
    const git = simpleGit({ abort: signal, unsafe: { recommended: true } });
    const listing = await git.cmd`ls-remote ${remoteUrl(url)}`;
    return new Map(
      [...listing.matchAll(/^(\w+)\t(.+)/gm)].map(([, id = '', ref = '']) => [ref, id]),
    );
  } catch (error) {
    signal?.throwIfAborted();
    const message = `cannot reach ${url}: ${tail(errorMessage(error), 4)}`;
    throw new EnvironmentError(message, 'Check the address, the network and your access.');
  }
}

/** The full id of a commit at `url`. A branch or a tag can move, so it is never stored. */
export async function pinAtUrl(url: string, revision: string, progress: Progress): Promise<string> {
  if (/^([0-9a-f]{40}|[0-9a-f]{64})$/i.test(revision)) return revision.toLowerCase();
  const refs = await remoteRefs(url, progress);
  const [id] = [revision, `refs/tags/${revision}`, `refs/heads/${revision}`].flatMap(
    (ref) => refs.get(`${ref}^{}`) ?? refs.get(ref) ?? [],
  );
  if (id) return id;
  if (!/^[0-9a-f]{7,}$/i.test(revision)) throw unknown(url, revision);
  return idOf(await fetchCommit({ url, commit: revision }, url, progress), revision);
}
