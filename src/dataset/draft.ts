// A draft is a pair that is still being written. It is read with the same schemas as a finished
// pair, except that any field may be missing.
import { posix } from 'node:path';
import { Type } from '@sinclair/typebox';
import { decodeText } from '../platform/text-file.js';
import type { Dataset } from './dataset.js';
import { readPairFolder, type PairFolder } from './pair/folder.js';
import { listSubfolderFiles, readFixtures, type Pair } from './pair/pair.js';
import { loadRepo } from './repo.js';
import {
  cardSchema,
  pairSchema,
  type Card,
  type PairSpec,
  type Place,
  type Sensor,
} from './schemas/pair.js';
import { byVariant, variantNames, type Variant } from './variants.js';
import { parseMarkdown } from './yaml/read.js';

export interface DraftEvidence {
  fact?: string;
  in?: 'instruction' | 'repository';
  plus?: string | Place[];
  minus?: string | Place[];
  terms?: string[];
  terms_except?: string[];
}

type DraftSpec = Partial<Omit<PairSpec, 'evidence'>> & { evidence?: DraftEvidence };

type DraftCard = Partial<Omit<Card, 'unnecessary'>> & {
  unnecessary?: Partial<Card['unnecessary']>;
};

type SharedWithPair = 'id' | 'path' | 'repo' | 'variants' | 'fixtures' | 'oracle';

export interface Draft extends Pick<Pair, SharedWithPair> {
  folder: PairFolder;
  spec: DraftSpec;
  instruction: string;
  card: DraftCard;
}

/** What an author can set. A field that is left out keeps its value, and an empty one is removed. */
export interface PairFields extends Omit<DraftEvidence, 'terms_except'> {
  situation?: string;
  shape?: PairSpec['shape'];
  risk?: string;
  instruction?: string;
  termsExcept?: string[];
  untracked?: PairSpec['untracked'];
  author?: string;
  waive?: Record<string, string>;
  minimal?: string[];
  minimalMinus?: string[];
  baseline?: string[];
  unnecessary?: string[];
  unnecessaryMinus?: string[];
  sensors?: Sensor[];
  /** The body of card.md. */
  notes?: string;
}

/** Copies a schema so that it still checks types, but accepts missing and unfinished values. */
function relaxSchema<T>(schema: object) {
  const dropped = ['required', 'minItems', 'pattern'];
  const copy = JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    dropped.includes(key) ? undefined : value,
  ) as object;
  return Type.Unsafe<T>(copy);
}

const draftSpecSchema = relaxSchema<DraftSpec>(pairSchema);
const draftCardSchema = relaxSchema<DraftCard>(cardSchema);

export const parseDraftTask = (file: string, text: string) =>
  parseMarkdown(file, text, draftSpecSchema);

export const parseDraftCard = (file: string, text: string) =>
  parseMarkdown(file, text, draftCardSchema);

/** The text of one of the pair's files, or "" if there is no such file. */
export const readDraftFile = ({ folder }: Pick<Draft, 'folder'>, name: string): string =>
  folder.read(name, decodeText) ?? '';

export function readDraft(dataset: Dataset, id: string): Draft {
  const folder = readPairFolder(dataset, id);
  const { path } = folder;
  const readDocument = (name: string) => readDraftFile({ folder }, name) || '---\n---\n';
  const task = parseDraftTask(`${path}/pair.md`, readDocument('pair.md'));
  return {
    id,
    path,
    folder,
    repo: loadRepo(dataset, posix.dirname(id)),
    variants: variantNames,
    spec: task.data,
    instruction: task.body,
    card: parseDraftCard(`${path}/card.md`, readDocument('card.md')).data,
    fixtures: readFixtures(folder),
    oracle: listSubfolderFiles(folder, 'oracle'),
  };
}

/** The places of the evidence in a variant. There are none if the evidence is a sentence. */
export function listPlaces({ spec }: Pick<Draft, 'spec'>, variant: Variant): Place[] {
  const evidence = spec.evidence?.[variant];
  return Array.isArray(evidence) ? evidence : [];
}

/** Returns each variant's minimal actions. A card with one plain list has them all under E+. */
export function readMinimalActions({ card }: Pick<Draft, 'card'>): Record<Variant, string[]> {
  const { minimal = [] } = card;
  const lists = Array.isArray(minimal) ? { plus: minimal } : minimal;
  return { ...byVariant(() => []), ...lists };
}

export const hasOracle = ({ oracle }: Draft): boolean =>
  oracle.some(({ path }) => path === 'run.sh');

export const hasRun = ({ folder }: Draft, name: string): boolean =>
  folder.files.some(({ path }) => path.startsWith(`${name}/`));
