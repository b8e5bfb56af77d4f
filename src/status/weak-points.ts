// Gathers what a reviewer needs in order to doubt a pair, from its files and its checks' results.

import { readCritique } from '../checks/critic/critique.js';
import { readCheckResults } from '../checks/standing.js';
import type { CheckResult } from '../checks/waivers.js';
import type { Pair } from '../dataset/pair/pair.js';
import { listScripts } from '../review/scripts.js';

export type WeakPoints = ReturnType<typeof listWeakPoints>;

/**
 * It runs nothing. By default the results are those of the last full check on this machine. Until
 * there has been one, `checks`, `residue` and `routes` are null.
 */
export function listWeakPoints(
  pair: Pair,
  results: CheckResult[] | undefined = readCheckResults(pair),
) {
  const isEntry = (file: string) => file === `${pair.path}/oracle/run.sh`;
  return {
    oracle: listScripts([pair])
      .filter(({ file }) => file.startsWith(`${pair.path}/oracle/`))
      .sort((a, b) => Number(isEntry(b.file)) - Number(isEntry(a.file)))
      .map(({ file, text }) => ({ file: file.slice(pair.path.length + 1), text })),
    waivers: pair.spec.waive ?? {},
    checks:
      results?.map((result) => ({ ...result, residue: undefined, routes: undefined })) ?? null,
    residue: results?.find(({ residue }) => residue)?.residue ?? null,
    routes: results?.find(({ routes }) => routes)?.routes ?? null,
    critique: readCritique(pair) ?? null,
  };
}
