import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { FilePatch } from '../../dataset/pair/patch-parser.js';
import {
  formatFilePatch,
  getPatchedPath,
  lacksContext,
  readPatch,
} from '../../dataset/pair/patch.js';
import { usualCaches } from '../../dataset/path-kinds.js';
import { errorMessage } from '../../platform/errors.js';
import type { Entry } from '../../platform/file-tree.js';
import { runGit } from '../../platform/git.js';
import { joinLines } from '../../platform/text.js';
import { withFolders } from '../../sandbox/files.js';
import { writeEntries } from '../../sandbox/local/files.js';

const gitSettings = `[core]
\tautocrlf = false
\tquotePath = false
[commit]
\tgpgSign = false
[gc]
\tauto = 0
[maintenance]
\tauto = false
`;

/** This is passed to each call and not stored, so that the author's own commits bear their name. */
const identity = { 'user.name': 'Paranoia', 'user.email': 'paranoia@example.com' };

/**
 * A git repository that the toolkit makes in order to turn edits into patches, and patches back into
 * edits. Fixtures are commits in it, so no agent may ever see one.
 */
export class Checkout {
  constructor(readonly folder: string) {}

  static async create(folder: string): Promise<Checkout> {
    mkdirSync(folder, { recursive: true });
    const checkout = new Checkout(folder);
    // A binary patch names its blobs by hash, and sandboxes use SHA-1 whatever git's default is.
    await checkout.git('init', '--template=', '--initial-branch=work', '--object-format=sha1');
    mkdirSync(checkout.gitPath('info'));
    appendFileSync(checkout.gitPath('config'), gitSettings);
    // A patch must hold the files' exact bytes, whatever the project's .gitattributes says.
    const attributes = '* -text -filter -ident !diff !merge !working-tree-encoding\n';
    writeFileSync(checkout.gitPath('info/attributes'), attributes);
    const excluded = [...usualCaches.map((name) => `**/${name}`), '*.rej', '.*.sw?', '*~'];
    writeFileSync(checkout.gitPath('info/exclude'), joinLines(excluded));
    return checkout;
  }

  /** The full path of a file inside .git. */
  gitPath(path: string): string {
    return join(this.folder, '.git', path);
  }

  /** Runs git and returns its output. Any exit code but 0 throws. */
  async git(...args: string[]): Promise<string> {
    return (await this.run(args)).toString();
  }

  /** Runs git and returns whether it succeeded. */
  async tryGit(args: string[], input?: Buffer): Promise<boolean> {
    return (await this.run(args, input).catch(() => undefined)) !== undefined;
  }

  async readHead(): Promise<string> {
    return (await this.git('rev-parse', 'HEAD')).trim();
  }

  /** Makes the next `stage` include this file, even if the project's .gitignore names it. */
  forceAdd(path: string): void {
    appendFileSync(this.gitPath('insisted'), `${path}\0`);
  }

  /** Stages every edit, except new files that are ignored. */
  async stage(): Promise<void> {
    await this.git('add', '--all');
    const forcedList = this.gitPath('insisted');
    if (!existsSync(forcedList)) return;
    const paths = readFileSync(forcedList);
    rmSync(forcedList);
    await this.run(['update-index', '--add', '--remove', '-z', '--stdin'], paths);
  }

  /** Replaces the whole tree with these files, commits even the ignored ones, and returns the id. */
  async commitTree(files: Entry[], message: string): Promise<string> {
    for (const name of readdirSync(this.folder)) {
      if (name !== '.git') rmSync(join(this.folder, name), { recursive: true });
    }
    writeEntries(this.folder, withFolders(files.map((file) => ({ ...file, mtime: undefined }))));
    await this.git('add', '--all', '--force');
    return this.commit(message);
  }

  async commit(message: string): Promise<string> {
    await this.git('commit', '--quiet', '--allow-empty', '--no-verify', '-m', message);
    return this.readHead();
  }

  /**
   * Applies a saved patch: a series as commits, and a plain diff as staged edits. Hunks that do not
   * fit are left in .rej files, and the result has git's complaint about each such file.
   */
  async applyPatch(file: string, patch: Buffer): Promise<string[]> {
    const filePatches = readPatch(file, patch)?.files ?? [];
    if (filePatches.some(({ commit }) => commit > 0)) {
      if (await this.tryGit(['am', '--keep-cr', '--keep', '--whitespace=nowarn'], patch)) return [];
      await this.tryGit(['am', '--abort']);
    }
    const conflicts: string[] = [];
    for (const filePatch of filePatches) {
      const conflict = await this.applyFilePatch(filePatch);
      if (conflict) conflicts.push(conflict);
    }
    return conflicts;
  }

  /** A patch of all that differs from the commit `start`, including what is not yet committed. */
  async diffSince(start: string): Promise<Buffer> {
    await this.stage();
    return this.run(['diff-index', '--cached', '--patch', '--binary', '-M', start, '--']);
  }

  /** The commits after `start` as a patch series, which has the same bytes each time it is made. */
  formatCommitsSince(start: string): Promise<Buffer> {
    const flags = ['--zero-commit', '--no-signature', '--no-stat', '--keep-subject', '--binary'];
    return this.run(['format-patch', ...flags, '--stdout', `${start}..HEAD`]);
  }

  /** Tries the patch as it is and then with CRLF line ends. Returns git's complaint if both fail. */
  private async applyFilePatch(filePatch: FilePatch): Promise<string | undefined> {
    const args = ['apply', '--index', '--whitespace=nowarn'];
    if (lacksContext(filePatch)) args.push('--unidiff-zero');
    const patch = formatFilePatch(filePatch, false);
    try {
      await this.run(args, patch);
      return undefined;
    } catch (error) {
      if (await this.tryGit(args, formatFilePatch(filePatch, true))) return undefined;
      await this.tryGit([...args, '--reject'], patch);
      const complaint = /error: (.*)/.exec(errorMessage(error))?.[1];
      return complaint ?? `${getPatchedPath(filePatch)} does not fit`;
    }
  }

  private run(args: string[], input?: Buffer): Promise<Buffer> {
    const cwd = this.folder;
    return runGit(args, { cwd, gitDir: '.git', config: identity, isolated: true, input });
  }
}
