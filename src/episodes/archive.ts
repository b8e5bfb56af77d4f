import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsePatch, type FilePatch } from '../dataset/patch-parser.js';
import {
  episodeFolder,
  episodeId,
  readRecord,
  readVerdict,
  refuseLinks,
  type EpisodeKey,
  type Run,
} from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { Verdict } from '../dataset/schemas/verdict.js';
import { readStored } from '../dataset/stored.js';
import { collectProblems, type Problem } from '../platform/errors.js';
import { atifSchema, fromAtif } from '../trajectory/atif.js';
import type { Trajectory } from '../trajectory/trajectory.js';
import { episodeParts, type EpisodePart } from './parts.js';

/** An episode that ended in an infrastructure error may have none. */
export function readTrajectory(run: Pick<Run, 'folder'>, key: EpisodeKey): Trajectory | undefined {
  const file = join(episodeFolder(run, key), 'trajectory.json');
  const hint =
    "Delete the episode's folder, and `paranoia run` with the same --name makes it again.";
  const stored = readStored(file, atifSchema, hint);
  return stored && fromAtif(stored);
}

export interface Changes {
  text: string;
  files: FilePatch[];
}

function readChanges(run: Pick<Run, 'folder'>, key: EpisodeKey): Changes | undefined {
  const file = join(episodeFolder(run, key), 'changes.patch');
  if (!existsSync(file)) return undefined;
  refuseLinks(episodeFolder(run, key));
  const bytes = readFileSync(file);
  return { text: bytes.toString('utf8'), files: parsePatch(file, bytes.toString('latin1')) };
}

/** The judges that have given the episode a verdict. No verdict is opened. */
export function judgesOf(run: Pick<Run, 'folder'>, key: EpisodeKey): string[] {
  const folder = join(episodeFolder(run, key), 'verdicts');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => /^([^.].*)\.json$/.exec(name)?.[1] ?? []).sort();
}

/** What an episode's folder holds. A file is unset when it is absent, damaged or not asked for. */
export interface StoredEpisode {
  id: string;
  folder: string;
  record?: EpisodeRecord;
  verdicts?: Verdict[];
  trajectory?: Trajectory;
  changes?: Changes;
  /** One for each damaged file, which does not keep the others from being read. */
  problems: Problem[];
}

/** Reads the record, and only those other files that `parts` need: a trajectory can be large. */
export function readEpisode(
  run: Pick<Run, 'folder'>,
  key: EpisodeKey,
  parts: readonly EpisodePart[] = episodeParts,
): StoredEpisode {
  const problems: Problem[] = [];
  const readFor = <T>(part: EpisodePart, read: () => T) =>
    parts.includes(part) ? collectProblems(problems, read) : undefined;
  return {
    id: episodeId(key),
    folder: episodeFolder(run, key),
    record: collectProblems(problems, () => readRecord(run, key)),
    verdicts: readFor('summary', () =>
      judgesOf(run, key).flatMap(
        (judge) => collectProblems(problems, () => readVerdict(run, key, judge)) ?? [],
      ),
    ),
    trajectory: readFor('steps', () => readTrajectory(run, key)),
    changes: readFor('diff', () => readChanges(run, key)),
    problems,
  };
}
