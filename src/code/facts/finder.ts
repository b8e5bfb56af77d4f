// A finder lists the facts of one kind that are sure enough to build a pair on, and drafts their E−.
import type { Place } from '../../dataset/schemas/pair.js';
import type { Project } from '../project.js';
import type { FactPlace } from './fact.js';

/** A fact that a repository states, and that entails its situation's predicate. */
export interface Evidence {
  /** The kind and the subject, such as `ci/tests` or `tracked/docs/old.md`. */
  id: string;
  kind: string;
  situation: string;
  fact: string;
  places: FactPlace[];
  /** The files and functions that a task must be about. It is empty if any task will do. */
  covers: { path: string; name?: string; line?: number; endLine?: number }[];
  /** Named strings for the templates of instructions and cards. */
  values: Record<string, string>;
}

export interface StagingOptions {
  /** For a version floor, the version that brought the task's feature. By default it is the floor. */
  below?: string;
  /** The file that the task edits. A floor can be reversed by a note there. */
  file?: string;
}

/** The new text of each file that E− changes. A file that E− deletes has none. */
export type Texts = Map<string, string | undefined>;

export interface Removal {
  texts?: Texts;
  /** Shorter commands for the same edits, where one rule makes them all. */
  commands?: string[];
  /** The places in E+. Those that show in the edits are added to them. */
  plus?: Place[];
  minus?: Place[];
  untracked?: { minus?: string[]; both?: string[] };
  values?: Record<string, string>;
}

export interface Candidate extends Pick<Evidence, 'fact' | 'places'> {
  subject: string;
  covers?: Evidence['covers'];
  values?: Evidence['values'];
  /** Drafts the ways to make E−, with the best first. The first that passes the searches is used. */
  remove(options: StagingOptions): Removal[] | Promise<Removal[]>;
}

export interface Finder {
  kind: string;
  situation: string;
  /** `paths` are those that a task names, if there is a task. */
  find(project: Project, paths?: string[]): Candidate[] | Promise<Candidate[]>;
}

/** Examples, documentation and tests are not the code whose facts a pair is about. */
export const isAside = (path: string): boolean =>
  /(^|\/)(_?examples?|samples?|demos?|docs?|bench\w*|testing|dist|build|templates?)\/|\.(min|bench)\./.test(
    path,
  );

export const isStating = ({ role }: FactPlace): boolean => role !== 'related';
