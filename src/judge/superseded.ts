import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { verdictPath, type EpisodeKey, type Run } from '../dataset/runs.js';
import { verdictSchema, type Verdict } from '../dataset/schemas/verdict.js';
import { readStored } from '../dataset/stored.js';
import { collectProblems } from '../platform/errors.js';
import { sha256 } from '../platform/hash.js';

export const logPath = (verdict: string): string => verdict.replace(/json$/, 'log');

const shelfFolder = (verdict: string): string => join(dirname(verdict), 'superseded');

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  if (existsSync(logPath(from))) renameSync(logPath(from), logPath(to));
  renameSync(from, to);
}

/** Verdicts cost money, so the judge's present one is moved to where no score reads it. */
export function shelve(run: Run, key: EpisodeKey, judge: string): void {
  const file = verdictPath(run, key, judge);
  if (!existsSync(file)) return;
  const name = `${sha256(readFileSync(file)).slice(0, 12)}-${basename(file)}`;
  move(file, join(shelfFolder(file), name));
}

/** Brings back a superseded verdict that `fits`, in place of the judge's present one. */
export function unshelve(
  run: Run,
  key: EpisodeKey,
  judge: string,
  fits: (verdict: Verdict) => boolean,
): Verdict | undefined {
  const file = verdictPath(run, key, judge);
  const folder = shelfFolder(file);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  for (const name of names.filter((each) => each.endsWith(`-${basename(file)}`))) {
    const verdict = collectProblems([], () => readStored(join(folder, name), verdictSchema, ''));
    if (verdict?.judge !== judge || !fits(verdict)) continue;
    shelve(run, key, judge);
    move(join(folder, name), file);
    return verdict;
  }
  return undefined;
}
