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

export const getSituationFile = ({ id, treatment }: SituationLocation): string =>
  `taxonomy/${treatment}/${id}.md`;

/** An opened dataset remembers its taxonomy, and each edit changes it. */
export const reloadTaxonomy = ({ root }: Dataset): Taxonomy => loadTaxonomy(openDataset(root));

export const ownCopyWarning = 'The dataset now has its own copy of the taxonomy, in taxonomy/.';

/** A situation's text with some fields, and perhaps its guidance, replaced. */
export const editSituationText = (text: string, edits: Edits, guidance?: string): string =>
  editMarkdown(text, edits, guidance?.trim() && `\n${guidance.trim()}`);

/**
 * The writes of one edit. They are gathered and checked first and made by `apply`, in order, so a
 * refused edit changes nothing.
 */
export class Revision {
  readonly dataset: Dataset;
  readonly taxonomy: Taxonomy;
  private readonly source: string;
  private readonly steps: (() => void)[] = [];

  constructor({ root }: Dataset) {
    // The caller's dataset may remember the taxonomy as it was before an earlier edit.
    this.dataset = openDataset(root);
    this.taxonomy = loadTaxonomy(this.dataset);
    this.source = taxonomyFolder(this.dataset);
  }

  private path(file: string): string {
    return join(this.dataset.root, file);
  }

  home(id: string): SituationLocation | undefined {
    const treatment = this.taxonomy.treatments.get(id);
    return treatment && { id, treatment };
  }

  text(home: SituationLocation): string {
    const path = join(this.source, home.treatment, `${home.id}.md`);
    return readText(path, getSituationFile(home), 'Restore it.');
  }

  write(file: string, text: string): void {
    this.steps.push(() => writeAtomic(this.path(file), text));
  }

  /** Writes a situation where it stands, and then moves it: no id is ever in two folders. */
  save(home: SituationLocation, text: string, destination = home): void {
    parseMarkdown(getSituationFile(destination), text, situationSchema);
    this.write(getSituationFile(home), text);
    const [from, to] = [
      this.path(getSituationFile(home)),
      this.path(getSituationFile(destination)),
    ];
    if (from === to) return;
    this.steps.push(() => {
      mkdirSync(dirname(to), { recursive: true });
      renameSync(from, to);
    });
  }

  remove(home: SituationLocation): void {
    this.steps.push(() => rmSync(this.path(getSituationFile(home))));
  }

  /** Half a copy would pass for the whole taxonomy, so it is made aside and then moved in. */
  private copyBundled(): void {
    const own = this.path('taxonomy');
    const draft = tempPathFor(own);
    for (const [id, treatment] of this.taxonomy.treatments) {
      writeAtomic(join(draft, treatment, `${id}.md`), this.text({ id, treatment }));
    }
    // A folder with no treatments in it may still hold someone's notes.
    if (existsSync(own)) cpSync(own, draft, { recursive: true, dereference: true });
    rmSync(own, { recursive: true, force: true });
    renameSync(draft, own);
  }

  /** Returns what the user should know of it. */
  apply(): string[] {
    const borrowed = this.steps.length > 0 && this.source !== this.path('taxonomy');
    if (borrowed) this.copyBundled();
    for (const step of this.steps) step();
    return borrowed ? [ownCopyWarning] : [];
  }
}
