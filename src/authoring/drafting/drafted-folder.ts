// The folder of the pair that a model drafts. Each of the model's writes goes through here, so it can
// write nowhere else, add no review or waiver, and replace nothing that the author edits meanwhile.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { parseDraftCard, parseDraftTask } from '../../dataset/draft.js';
import { readPairFolder } from '../../dataset/pair/folder.js';
import type { PairSpec } from '../../dataset/schemas/pair.js';
import { editMarkdown } from '../../dataset/yaml/write.js';
import { ignoreErrorCodes, InputError } from '../../platform/errors.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { findFreeName } from '../../platform/text.js';
import { copyIntoPair, writePairFile } from '../parts.js';
import { acceptProposal } from '../proposing/proposals.js';
import { StopError } from './agent.js';

/** No part of such a path starts with a dot, so none leads out of the pair or into a hidden folder. */
const writablePath =
  /^((pair|card)\.md|(fixtures|oracle|(reference|excess|wrong)(-[\w-]{1,60})?)(\/\w[\w.+@-]{0,99}){1,12})$/;

interface Origin {
  repo: string;
  /** Without one, the model names the pair. */
  name?: string;
  /** The fields of pair.md that the model cannot choose. */
  provenance: Pick<PairSpec, 'situation' | 'author' | 'drafted_by'>;
  /** The proposal that becomes the pair once the model changes or checks it. */
  proposal?: { id: string; files: Entry[] };
}

/** Lists the paths that only one of two versions has, or whose content differs. */
export function listDifferences(a: Entry[], b: Entry[]): string[] {
  const lacks = (files: Entry[], { path, content }: Entry) =>
    !files.some((file) => file.path === path && file.content.equals(content));
  const differing = [...a.filter((file) => lacks(b, file)), ...b.filter((file) => lacks(a, file))];
  return differing.map(({ path }) => path);
}

export class DraftedFolder {
  /** This is undefined until the folder exists, so a model that writes nothing leaves nothing. */
  id?: string;
  name?: string;
  /** The pair's files as the model left them. */
  files: Entry[];

  constructor(
    private readonly dataset: Dataset,
    private readonly origin: Origin,
  ) {
    this.name = origin.name;
    this.files = origin.proposal?.files ?? [];
  }

  read(path: string): string {
    const file = this.files.find((entry) => entry.path === path);
    if (file) return file.content.toString();
    const hint = `The files are: ${this.files.map((entry) => entry.path).join(', ') || 'none'}.`;
    throw new InputError({ file: path, message: 'the pair has no such file', hint });
  }

  write(path: string, text: string): void {
    if (!writablePath.test(path)) {
      throw new InputError({
        file: path,
        message: 'this is no path that you may write',
        hint: 'Write pair.md, card.md, or a file below fixtures/, oracle/, reference/, excess/, excess-NAME/ or wrong-NAME/.',
      });
    }
    if (path === 'card.md') parseDraftCard(path, text);
    const id = this.open();
    const file = fileEntry(path, path === 'pair.md' ? this.keepProvenance(text) : text);
    const wasWritten = ignoreErrorCodes(['EEXIST', 'EISDIR', 'ENOTDIR'], () => {
      this.change(() => copyIntoPair(this.dataset, id, [file]));
      return true;
    });
    if (!wasWritten)
      throw new InputError({ file: path, message: 'a file or folder is in the way' });
  }

  remove(path: string): void {
    this.read(path);
    if (path === 'pair.md') throw new InputError({ file: path, message: 'a pair needs this file' });
    this.replaceAll(this.files.filter((file) => file.path !== path));
  }

  /** Makes `files` the pair's files. This is synchronous, so Ctrl-C cannot leave half of each version. */
  replaceAll(files: Entry[]): void {
    const id = this.open();
    const changed = listDifferences(this.files, files);
    this.change(() => {
      for (const path of changed) writePairFile(this.dataset, id, path, '');
      copyIntoPair(
        this.dataset,
        id,
        files.filter(({ path }) => changed.includes(path)),
      );
    });
  }

  /** Takes in the oracle that `writeOracle` has written. Edits to other files are still the author's. */
  adoptOracle(): void {
    const isOracle = ({ path }: Entry) => path.startsWith('oracle/');
    const { files } = readPairFolder(this.dataset, this.id as string);
    this.files = [...this.files.filter((file) => !isOracle(file)), ...files.filter(isOracle)];
  }

  /** Returns the pair's id, once its folder exists and holds just what the model left there. */
  open(): string {
    const id = (this.id ??= withDatasetLock(this.dataset, () => this.create()));
    const [edited] = listDifferences(this.files, this.readFromDisk(id));
    if (edited === undefined) return id;
    throw new StopError({
      file: `pairs/${id}/${edited}`,
      message: 'it was edited while the model was drafting',
      hint: 'The pair stays as you left it.',
    });
  }

  private change(write: () => void): void {
    withDatasetLock(this.dataset, () => {
      const id = this.open();
      write();
      this.files = this.readFromDisk(id);
    });
  }

  private readFromDisk(id: string): Entry[] {
    try {
      return readPairFolder(this.dataset, id).files;
    } catch (error) {
      throw error instanceof InputError ? new StopError(...error.problems) : error;
    }
  }

  /** A name that is taken gets a number. */
  private create(): string {
    const { dataset, origin } = this;
    const { repo, proposal, provenance } = origin;
    if (!this.name) throw new InputError({ message: 'Call name_pair first.' });
    const isTaken = (name: string) => existsSync(join(dataset.root, 'pairs', repo, name));
    const name = findFreeName(this.name, isTaken);
    const id = `${repo}/${name}`;
    if (proposal) acceptProposal(dataset, proposal.id, { name });
    const task = editMarkdown(proposal ? this.read('pair.md') : '', provenance);
    writePairFile(dataset, id, 'pair.md', task);
    this.files = this.readFromDisk(id);
    return id;
  }

  /** Takes from the model's pair.md only the fields that are its to choose. */
  private keepProvenance(text: string): string {
    const { data, body } = parseDraftTask('pair.md', text);
    if (data.waive) {
      const hint = 'Mend the finding. If it is a false alarm, stop and tell the author why.';
      throw new InputError({ file: 'pair.md', message: 'only the author may waive a check', hint });
    }
    const { shape, risk, evidence, untracked } = data;
    const present = parseDraftTask('pair.md', this.read('pair.md')).data;
    return editMarkdown('', { ...present, shape, risk, evidence, untracked }, body);
  }
}
