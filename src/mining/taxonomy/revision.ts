import { cpSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import { situationSchema } from '../../dataset/schemas/situation.js';
import { loadTaxonomy, taxonomyFolder, type Taxonomy } from '../../dataset/taxonomy.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { parseMarkdown } from '../../dataset/yaml/read.js';
import { editMarkdown, type Edits } from '../../dataset/yaml/write.js';
import { tempPathFor, writeAtomic } from '../../platform/atomic.js';
import { readText } from '../../platform/text-file.js';

export interface SituationLocation {
  id: string;
  treatment: Treatment;
}

export interface TaxonomyEdit {
  /** The id of the situation that results. */
  situation: string;
  /** The pairs whose pair.md was changed. */
  pairs: string[];
  warnings: string[];
}

export const getSituationFile = ({ id, treatment }: SituationLocation): string =>
  `taxonomy/${treatment}/${id}.md`;

/** Loads the taxonomy afresh. An opened dataset caches it, and would not show an edit. */
export const reloadTaxonomy = ({ root }: Dataset): Taxonomy => loadTaxonomy(openDataset(root));

export const ownCopyWarning = 'The dataset now has its own copy of the taxonomy, in taxonomy/.';

/** Replaces some fields in a situation's file, and its guidance if that is given. */
export const editSituationText = (text: string, edits: Edits, guidance?: string): string =>
  editMarkdown(text, edits, guidance?.trim() && `\n${guidance.trim()}`);

/**
 * Collects and validates the file changes of one edit of the taxonomy. Nothing is written until
 * `apply`, so an edit that is refused changes nothing.
 */
export class Revision {
  readonly dataset: Dataset;
  readonly taxonomy: Taxonomy;
  readonly changedPairs: string[] = [];
  readonly warnings: string[] = [];
  private readonly source: string;
  private readonly steps: (() => void)[] = [];

  constructor({ root }: Dataset) {
    // The caller's dataset may remember the taxonomy as it was before an earlier edit.
    this.dataset = openDataset(root);
    this.taxonomy = loadTaxonomy(this.dataset);
    this.source = taxonomyFolder(this.dataset);
  }

  private resolve(file: string): string {
    return join(this.dataset.root, file);
  }

  findLocation(id: string): SituationLocation | undefined {
    const treatment = this.taxonomy.treatments.get(id);
    return treatment && { id, treatment };
  }

  readSituation(location: SituationLocation): string {
    const path = join(this.source, location.treatment, `${location.id}.md`);
    return readText(path, getSituationFile(location), 'Restore it.');
  }

  /** Returns the text that a situation's file would have with these fields and this guidance. */
  draftEdit(location: SituationLocation, edits: Edits, guidance?: string): string {
    return editSituationText(this.readSituation(location), edits, guidance);
  }

  write(file: string, text: string): void {
    this.steps.push(() => writeAtomic(this.resolve(file), text));
  }

  /** Writes a situation in place and then moves it, so that its id is never in two folders at once. */
  save(location: SituationLocation, text: string, destination = location): void {
    parseMarkdown(getSituationFile(destination), text, situationSchema);
    this.write(getSituationFile(location), text);
    const from = this.resolve(getSituationFile(location));
    const to = this.resolve(getSituationFile(destination));
    if (from === to) return;
    this.steps.push(() => {
      mkdirSync(dirname(to), { recursive: true });
      renameSync(from, to);
    });
  }

  remove(location: SituationLocation): void {
    this.steps.push(() => rmSync(this.resolve(getSituationFile(location))));
  }

  /** A partial copy would look like the whole taxonomy, so the copy is made elsewhere and then moved in. */
  private copyBundled(): void {
    const own = this.resolve('taxonomy');
    const temporary = tempPathFor(own);
    for (const [id, treatment] of this.taxonomy.treatments) {
      writeAtomic(join(temporary, treatment, `${id}.md`), this.readSituation({ id, treatment }));
    }
    // A taxonomy folder without situations may still hold someone's notes.
    if (existsSync(own)) cpSync(own, temporary, { recursive: true, dereference: true });
    rmSync(own, { recursive: true, force: true });
    renameSync(temporary, own);
  }

  /** Makes the changes in order, and reports them as an edit of `situation`. */
  apply(situation: string): TaxonomyEdit {
    if (this.steps.length && this.source !== this.resolve('taxonomy')) {
      this.copyBundled();
      this.warnings.unshift(ownCopyWarning);
    }
    for (const step of this.steps) step();
    return { situation, pairs: this.changedPairs, warnings: this.warnings };
  }
}
