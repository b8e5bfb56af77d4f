import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { simpleGit } from 'simple-git';
import { messageOf } from '../../dataset/errors.js';
import type { Entry } from '../../dataset/file-tree.js';
import { usualCaches } from '../../dataset/globs.js';
import { formatFilePatch, lacksContext, readPatch, type Patch } from '../../dataset/patch.js';
import { withFolders } from '../../sandbox/delta.js';
import { writeEntries } from '../../sandbox/local/files.js';
import { splitNul } from '../../sandbox/scripts.js';

const settings = `[core]
\tautocrlf = false
\tquotePath = false
[commit]
\tgpgSign = false
[gc]
\tauto = 0
`;

const us = { NAME: 'Paranoia', EMAIL: 'paranoia@example.com' };

/** None of the user's git settings or variables, which could point at a checkout of their own. */
const environment = (folder: string) => ({
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_DIR: join(folder, '.git'),
  GIT_WORK_TREE: folder,
  ...Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) =>
      Object.entries(us).map(([field, value]) => [`GIT_${role}_${field}`, value] as const),
    ),
  ),
});

/** A git repository of the toolkit's own, in which fixtures are commits. No agent ever sees one. */
export class Checkout {
  constructor(readonly folder: string) {}

  static async create(folder: string): Promise<Checkout> {
    mkdirSync(folder, { recursive: true });
    const checkout = new Checkout(folder);
    await checkout.git('init', '--template=', '--initial-branch=work');
    mkdirSync(checkout.inGit('info'));
    writeFileSync(checkout.inGit('config'), settings, { flag: 'a' });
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
  git(...args: string[]): Promise<string> {
    const env = environment(this.folder);
    return simpleGit({
      baseDir: this.folder,
      allowEnvironment: Object.keys(env),
      // The one template that is named is none, so that no hook is copied in.
      unsafe: { allowUnsafeTemplateDir: true },
      completion: { onExit: false },
      errors: (error, { exitCode, stdErr, stdOut }) =>
        error ?? (exitCode ? Buffer.concat([...stdErr, ...stdOut]) : undefined),
    })
      .env(env)
      .raw(args);
  }

  succeeds(...args: string[]): Promise<boolean> {
    return this.git(...args).then(
      () => true,
      () => false,
    );
  }

  async list(...args: string[]): Promise<string[]> {
    return splitNul(await this.git(...args));
  }

  async head(): Promise<string> {
    return (await this.git('rev-parse', 'HEAD')).trim();
  }

  /** Makes these files the whole tree, and commits them even if they are ignored. */
  async commitTree(files: Entry[], message: string): Promise<string> {
    for (const name of readdirSync(this.folder).filter((child) => child !== '.git')) {
      rmSync(join(this.folder, name), { recursive: true });
    }
    writeEntries(this.folder, withFolders(files.map((file) => ({ ...file, mtime: undefined }))));
    await this.git('add', '--all', '--force', '--verbose');
    return this.commit(message);
  }

  async commit(message: string): Promise<string> {
    await this.git('commit', '--allow-empty', '--no-verify', '-m', message);
    return this.head();
  }

  /**
   * Brings a saved patch back: a series as its commits, and a diff as staged edits. Gives what git
   * said of each part that did not fit; the rest is applied, and those hunks are left in .rej files.
   */
  async restore(file: string, saved: Buffer): Promise<string[]> {
    const patch = readPatch(file, saved);
    if (!patch) return [];
    if (isSeries(patch)) {
      writeFileSync(this.inGit('saved.patch'), saved);
      if (
        await this.succeeds(
          'am',
          '--keep-cr',
          '--keep',
          '--whitespace=nowarn',
          this.inGit('saved.patch'),
        )
      )
        return [];
      await this.succeeds('am', '--abort');
    }
    const conflicts: string[] = [];
    for (const part of patch.files) {
      const apply = (crlf: boolean, ...flags: string[]) => {
        writeFileSync(this.inGit('saved.patch'), formatFilePatch(part, crlf));
        const zero = lacksContext(part) ? ['--unidiff-zero'] : [];
        return this.git(
          'apply',
          '--index',
          '--verbose',
          '--whitespace=nowarn',
          ...zero,
          ...flags,
          this.inGit('saved.patch'),
        );
      };
      await apply(false)
        .catch(() => apply(true))
        .catch(() => apply(false, '--reject'))
        .catch((error: unknown) => {
          const reason = /^error: (?!while searching)(.*)/m.exec(messageOf(error))?.[1];
          conflicts.push(reason ?? `${part.to ?? part.from ?? ''} does not fit`);
        });
    }
    return conflicts;
  }

  /** All that differs from `start`, with what is not yet committed, as a patch file's bytes. */
  async changesSince(start: string): Promise<Buffer> {
    await this.git('add', '--all', '--verbose');
    const output = this.inGit('changes.patch');
    await this.git(
      'diff-index',
      '--cached',
      '--patch',
      '--binary',
      '-M',
      `--output=${output}`,
      start,
    );
    return readFileSync(output);
  }

  /** The commits since `start` as a series that is the same bytes each time. */
  async commitsSince(start: string): Promise<Buffer> {
    const output = this.inGit('changes.patch');
    const flags = ['--zero-commit', '--no-signature', '--no-stat', '--keep-subject', '--binary'];
    await this.git('format-patch', ...flags, `--output=${output}`, `${start}..HEAD`);
    return readFileSync(output);
  }
}

export const isSeries = ({ files }: Patch): boolean => files.some(({ commit }) => commit > 0);
