import { join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import {
  consolidationSchema,
  type Consolidation,
  type Group,
  type Written,
} from '../../dataset/schemas/consolidation.js';
import { readStored } from '../../dataset/stored.js';
import { currentId, type Taxonomy } from '../../dataset/taxonomy.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';

export const consolidationFile = 'mining/consolidation.json';

/** A merge in git can bring that about, and no decision can. */
function refuseDoubles(what: string, ids: string[]): void {
  const twice = ids.sort().find((id, at) => id === ids[at + 1]);
  if (twice === undefined) return;
  const message = `the ${what} ${twice} is listed twice`;
  throw new InputError({ file: consolidationFile, message, hint: 'Remove one of the two.' });
}

export function storedConsolidation({ root }: Dataset): Consolidation | undefined {
  const hint = 'Restore it from git, or remove it to drop every decision.';
  const file = readStored(join(root, consolidationFile), consolidationSchema, hint);
  if (!file) return undefined;
  refuseDoubles('segment', [...file.groups.flatMap(({ segments }) => segments), ...file.noise]);
  refuseDoubles(
    'group',
    file.groups.map(({ id }) => id),
  );
  return file;
}

export const readConsolidation = (dataset: Dataset): Consolidation =>
  storedConsolidation(dataset) ?? {
    format: 1,
    basis: 'flags',
    coders: 'none',
    builders: [],
    groups: [],
    noise: [],
    written: [],
  };

export const saveConsolidation = ({ root }: Dataset, file: Consolidation): void =>
  writeAtomic(join(root, consolidationFile), toJson(file));

export const withBuilder = (file: Consolidation, name: string): Consolidation => ({
  ...file,
  builders: [...new Set([...file.builders, name])].sort(),
});

/** What was written for a group and for those merged into it, under the situations' present ids. */
export const writtenFor = (file: Consolidation, group: Group, taxonomy: Taxonomy): Written[] =>
  [group.id, ...(group.merged ?? [])].flatMap((id) => {
    const entry = file.written.find((each) => each.group === id);
    const situation = entry && currentId(taxonomy, entry.situation);
    return situation ? { ...entry, situation } : [];
  });
