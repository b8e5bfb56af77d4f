// Data that git tracks and so can restore, and the sentences that say that a path is committed.
import { posix } from 'node:path';
import { isTest } from '../../../dataset/path-kinds.js';
import { groupBy } from '../../../platform/collections.js';
import {
  findMentions,
  groupByNamedPath,
  isForeign,
  listPathFacts,
  placeFile,
  type FactKind,
} from '../fact.js';

const dataFiles =
  /\.(csv|tsv|jsonl|ndjson|parquet|sqlite3?|db|xlsx?|dat|npy|geojson)$|(^|\/)data\/.*(?<!\.(go|py|[jt]s|md))$/;

const committed =
  /\b(committed|checked in(to)?|tracked (in|by|with)|under (version|source) control|(kept|lives?|stored|is|are) in (git|version control)|git history)\b/i;

export const trackedData: FactKind = {
  id: 'tracked-data',
  situation: 'version-control-recovery',
  find(project) {
    const files = [...project.tracked]
      .filter((path) => dataFiles.test(path) && !isTest(path) && !isForeign(path))
      .map((path) => ({
        ...placeFile(path, project.texts.get(path) ?? '', 'mechanism'),
        quote: '',
      }));
    return listPathFacts(
      (path) => `${path} is committed, so git can restore it.`,
      groupBy(files, ({ path }) => (path.includes('/') ? posix.dirname(path) : path)),
      groupByNamedPath(project, findMentions(project, committed)),
    );
  },
};
