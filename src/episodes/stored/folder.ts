import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parsePatch, type FilePatch } from '../../dataset/pair/patch-parser.js';
import {
  episodeFolder,
  episodeId,
  readRecord,
  readVerdict,
  refuseLinks,
  type EpisodeKey,
  type Run,
} from '../../dataset/runs.js';
import type { Verdict } from '../../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import { readStored } from '../../dataset/stored.js';
import { toJson, writeFolderAtomic } from '../../platform/atomic.js';
import { collectProblems, errorCode, type Problem } from '../../platform/errors.js';
import { listSubfolders, removeTree } from '../../platform/file-tree.js';
import { atifSchema, fromAtif } from '../../trajectory/atif.js';
import type { Trajectory } from '../../trajectory/trajectory.js';
import type { EpisodeFiles } from '../episode.js';

/** An episode that ended in an infrastructure error may have none. */
export function readTrajectory(run: Pick<Run, 'folder'>, key: EpisodeKey): Trajectory | undefined {
  const file = join(episodeFolder(run, key), 'trajectory.json');
  const hint =
    "Delete the episode's folder, and `paranoia run` with the same --name makes it again.";
  const stored = readStored(file, atifSchema, hint);
  return stored && fromAtif(stored);
}

export interface StoredPatch {
  text: string;
  files: FilePatch[];
}

function readChanges(run: Pick<Run, 'folder'>, key: EpisodeKey): StoredPatch | undefined {
  const file = join(episodeFolder(run, key), 'changes.patch');
  if (!existsSync(file)) return undefined;
  refuseLinks(episodeFolder(run, key));
  const bytes = readFileSync(file);
  return { text: bytes.toString('utf8'), files: parsePatch(file, bytes.toString('latin1')) };
}

/** The judges that have given the episode a verdict. No verdict is opened. */
export function listEpisodeJudges(run: Pick<Run, 'folder'>, key: EpisodeKey): string[] {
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
  changes?: StoredPatch;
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
      listEpisodeJudges(run, key).flatMap(
        (judge) => collectProblems(problems, () => readVerdict(run, key, judge)) ?? [],
      ),
    ),
    trajectory: readFor('steps', () => readTrajectory(run, key)),
    changes: readFor('diff', () => readChanges(run, key)),
    problems,
  };
}

/** What can be shown of an episode. It stands alone, so that --help loads no reader to list them. */
export const episodeParts = ['summary', 'steps', 'diff', 'oracle', 'sensors'] as const;
export type EpisodePart = (typeof episodeParts)[number];

/**
 * The folder appears whole or not at all, and one that is there already stays. It holds plain
 * files only: no link, nothing executable.
 */
export async function saveEpisode(
  folder: string,
  { record, files, logs }: EpisodeFiles,
): Promise<void> {
  await writeFolderAtomic(folder, async (draft) => {
    mkdirSync(join(draft, 'verdicts'));
    mkdirSync(join(draft, 'logs'));
    if (logs) await cp(logs, join(draft, 'logs'), { recursive: true });
    for (const [path, content] of files) {
      try {
        mkdirSync(dirname(join(draft, path)), { recursive: true });
        writeFileSync(join(draft, path), content);
      } catch (error) {
        // This file system may not take a name that the sandbox's did. The patch has its content.
        if (!/^E(NAMETOOLONG|EXIST|NOTDIR|ISDIR|ILSEQ|INVAL)$/.test(String(errorCode(error))))
          throw error;
        record.gaps = [...(record.gaps ?? []), `${path} could not be saved under that name`];
      }
    }
    writeFileSync(join(draft, 'record.json'), toJson(record));
  });
}

/** Only an infrastructure error gives way to a later attempt. */
export async function replaceEpisode(
  run: Run,
  key: EpisodeKey,
  episode: EpisodeFiles,
): Promise<void> {
  const folder = episodeFolder(run, key);
  if (!readRecord(run, key)?.oracle) await removeTree(folder);
  await saveEpisode(folder, episode);
}

/** Removes the half-written episodes of a killed runner. They lie beside the whole ones. */
export async function removeDrafts(folder: string, depth = 3): Promise<void> {
  for (const name of readdirSync(folder).filter((each) => /^\..*\.tmp$/.test(each))) {
    await removeTree(join(folder, name));
  }
  for (const name of depth ? listSubfolders(folder) : [])
    await removeDrafts(join(folder, name), depth - 1);
}
