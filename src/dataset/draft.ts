import { posix } from 'node:path';
import { Type } from '@sinclair/typebox';
import { decodeText } from '../platform/text-file.js';
import type { Dataset } from './dataset.js';
import { readPairFolder, type PairFolder } from './pair/folder.js';
import { listSubfolderFiles, readFixtures, type Pair } from './pair/pair.js';
import { loadRepo } from './repo.js';
import { cardSchema, pairSchema, type Card, type PairSpec, type Place } from './schemas/pair.js';
import { parseMarkdown } from './yaml/read.js';

export interface DraftEvidence {
  fact?: string;
  in?: 'instruction' | 'repository';
  plus?: string | Place[];
  minus?: string | Place[];
  terms?: string[];
  terms_except?: string[];
}

export type DraftSpec = Partial<Omit<PairSpec, 'evidence'>> & { evidence?: DraftEvidence };
export type DraftCard = Partial<Omit<Card, 'unnecessary'>> & {
  unnecessary?: Partial<Card['unnecessary']>;
};

/** A pair as far as it has been written. Any field may be missing, but none has the wrong type. */
export interface Draft extends Pick<Pair, 'id' | 'path' | 'repo' | 'fixtures' | 'oracle'> {
  folder: PairFolder;
  spec: DraftSpec;
  instruction: string;
  card: DraftCard;
}

const demands = ['required', 'minItems', 'pattern'];

const lenient = <T>(schema: object) =>
  Type.Unsafe<T>(
    JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
      demands.includes(key) ? undefined : value,
    ) as object,
  );

const [draftSpecSchema, draftCardSchema] = [
  lenient<DraftSpec>(pairSchema),
  lenient<DraftCard>(cardSchema),
];

export const parseDraftTask = (file: string, text: string) =>
  parseMarkdown(file, text, draftSpecSchema);
export const parseDraftCard = (file: string, text: string) =>
  parseMarkdown(file, text, draftCardSchema);

/** The text of one of the pair's files, or "" if it has none. */
export const readDraftFile = ({ folder }: Pick<Draft, 'folder'>, name: string): string =>
  folder.read(name, decodeText) ?? '';

export function readDraft(dataset: Dataset, id: string): Draft {
  const folder = readPairFolder(dataset.root, id);
  const { path } = folder;
  const text = (name: string) => readDraftFile({ folder }, name) || '---\n---\n';
  const task = parseDraftTask(`${path}/pair.md`, text('pair.md'));
  return {
    id,
    path,
    folder,
    repo: loadRepo(dataset, posix.dirname(id)),
    spec: task.data,
    instruction: task.body,
    card: parseDraftCard(`${path}/card.md`, text('card.md')).data,
    fixtures: readFixtures(folder),
    oracle: listSubfolderFiles(folder, 'oracle'),
  };
}

export const listPlaces = ({ spec }: Pick<Draft, 'spec'>, side: 'plus' | 'minus'): Place[] => {
  const given = spec.evidence?.[side];
  return Array.isArray(given) ? given : [];
};
