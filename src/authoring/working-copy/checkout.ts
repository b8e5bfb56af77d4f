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
import { splitNul } from '../../sandbox/commands.js';
import { withFolders } from '../../sandbox/delta.js';
import { writeEntries } from '../../sandbox/local/files.js';

const settings = `[core]
\tautocrlf = false
\tquotePath = false
[commit]
\tgpgSign = false
[gc]
\tauto = 0
[maintenance]
\tauto = false
`;

/** Not among the settings, so that the author's own commits there bear their name. */
const identity = { 'user.name': 'Paranoia', 'user.email': 'paranoia@example.com' };

const succeeded = (task: Promise<unknown>): Promise<boolean> =>
  task.then(
    () => true,
    () => false,
  );

/** A git repository of the toolkit's own, in which fixtures are commits. No agent ever sees one. */
export class Checkout {
  constructor(readonly folder: string) {}

  static async create(folder: string): Promise<Checkout> {
    mkdirSync(folder, { recursive: true });
    const checkout = new Checkout(folder);
    // A binary patch names its blobs, and sandboxes apply it in SHA-1, whatever git's default is.
    await checkout.git('init', '--template=', '--initial-branch=work', '--object-format=sha1');
    mkdirSync(checkout.inGit('info'));
    appendFileSync(checkout.inGit('config'), settings);
    // A patch must hold the files' bytes, whatever their attributes or the user's filters say.
    writeFileSync(
      checkout.inGit('info/attributes'),
      '* -text -filter -ident !diff !merge !working-tree-encoding\n',
    );
    writeFileSync(
      checkout.inGit('info/exclude'),
      [...usualCaches.map((name) => `**/${name}`), '*.rej', '.*.sw?', '*~', ''].join('\n'),
    );
    return checkout;
  }

  inGit(path: string): string {
    return join(this.folder, '.git', path);
  }

  /** Any status but 0 is a failure. */
  async git(...args: string[]): Promise<string> {
    return (await this.run(args)).toString();
  }

  succeeds(...args: string[]): Promise<boolean> {
    return succeeded(this.run(args));
  }

  async list(...args: string[]): Promise<string[]> {
    return splitNul(await this.git(...args));
  }

  async head(): Promise<string> {
    return (await this.git('rev-parse', 'HEAD')).trim();
  }

  /** Has the next `stage` take this file, even if the repository ignores it. */
  insistOn(path: string): void {
    appendFileSync(this.inGit('insisted'), `${path}\0`);
  }

  /** Stages every edit, less the new files that are ignored. */
  async stage(): Promise<void> {
    await this.git('add', '--all');
    const insisted = this.inGit('insisted');
    if (!existsSync(insisted)) return;
    const paths = readFileSync(insisted);
    rmSync(insisted);
    await this.run(['update-index', '--add', '--remove', '-z', '--stdin'], paths);
  }

  /** Makes these files the whole tree, and commits them even if they are ignored. */
  async commitTree(files: Entry[], message: string): Promise<string> {
    for (const name of readdirSync(this.folder).filter((child) => child !== '.git')) {
      rmSync(join(this.folder, name), { recursive: true });
    }
    writeEntries(this.folder, withFolders(files.map((file) => ({ ...file, mtime: undefined }))));
    await this.git('add', '--all', '--force');
    return this.commit(message);
  }

  async commit(message: string): Promise<string> {
    await this.git('commit', '--quiet', '--allow-empty', '--no-verify', '-m', message);
    return this.head();
  }

  /**
   * Brings a saved patch back: a series as its commits, and a diff as staged edits. Gives what git
   * said of each part that did not fit; the rest is applied, and those hunks are left in .rej files.
   */
  async restore(file: string, saved: Buffer): Promise<string[]> {
    const parts = readPatch(file, saved)?.files ?? [];
    if (parts.some(({ commit }) => commit > 0)) {
      const asCommits = this.run(['am', '--keep-cr', '--keep', '--whitespace=nowarn'], saved);
      if (await succeeded(asCommits)) return [];
      await this.succeeds('am', '--abort');
    }
    const conflicts: string[] = [];
    for (const part of parts) {
      await this.apply(part, false).catch(async (error: unknown) => {
        if (await succeeded(this.apply(part, true))) return;
        await succeeded(this.apply(part, false, '--reject'));
        conflicts.push(
          /error: (.*)/.exec(errorMessage(error))?.[1] ?? `${getPatchedPath(part)} does not fit`,
        );
      });
    }
    return conflicts;
  }

  /** All that differs from `start`, with what is not yet committed, as a patch file's bytes. */
  async changesSince(start: string): Promise<Buffer> {
    await this.stage();
    return this.run(['diff-index', '--cached', '--patch', '--binary', '-M', start, '--']);
  }

  /** The commits since `start` as a series that is the same bytes each time. */
  commitsSince(start: string): Promise<Buffer> {
    const flags = ['--zero-commit', '--no-signature', '--no-stat', '--keep-subject', '--binary'];
    return this.run(['format-patch', ...flags, '--stdout', `${start}..HEAD`]);
  }

  private apply(part: FilePatch, crlf: boolean, ...flags: string[]): Promise<Buffer> {
    const zero = lacksContext(part) ? ['--unidiff-zero'] : [];
    const args = ['apply', '--index', '--whitespace=nowarn', ...zero, ...flags];
    return this.run(args, formatFilePatch(part, crlf));
  }

  /** The repository is named, so that git never looks for one in the folders above. */
  private run(args: string[], input: Buffer | string = ''): Promise<Buffer> {
    const options = { cwd: this.folder, gitDir: '.git', config: identity, isolated: true };
    return runGit(args, { ...options, input });
  }
}
