// Writes and reads the folder of one episode: record.json, trajectory.json, changes.patch, and the
// folders files/, logs/ and verdicts/.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parsePatch, type FilePatch } from '../../dataset/pair/patch-parser.js';
import {
  countPlanned,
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
import { lastRequestFolder } from '../last-request.js';
import { atifSchema, fromAtif } from '../../trajectory/atif.js';
import type { Trajectory } from '../../trajectory/trajectory.js';

/** The parts of an episode that can be shown. */
export const episodeParts = ['summary', 'steps', 'diff', 'oracle', 'sensors'] as const;
export type EpisodePart = (typeof episodeParts)[number];

/** An episode that is ready to be saved. */
export interface EpisodeFiles {
  record: EpisodeRecord;
  /** The other files, by their paths in the episode's folder. */
  files: Map<string, string | Buffer>;
  /** A folder with the logs that were written to disk while the agent worked. */
  logs?: string;
}

/** The errors with which a file system refuses a name that the sandbox's file system accepted. */
const badNameCodes = /^E(NAMETOOLONG|EXIST|NOTDIR|ISDIR|ILSEQ|INVAL)$/;

/**
 * The folder appears whole or not at all, and an existing folder is left as it is. It holds only
 * plain files, with no links and nothing executable.
 */
export async function saveEpisode(folder: string, episode: EpisodeFiles): Promise<void> {
  const { record, files, logs } = episode;
  await writeFolderAtomic(folder, async (tempFolder) => {
    mkdirSync(join(tempFolder, 'verdicts'));
    mkdirSync(join(tempFolder, 'logs'));
    if (logs) await cp(logs, join(tempFolder, 'logs'), { recursive: true });
    for (const [path, content] of files) {
      try {
        mkdirSync(dirname(join(tempFolder, path)), { recursive: true });
        writeFileSync(join(tempFolder, path), content);
      } catch (error) {
        if (!badNameCodes.test(String(errorCode(error)))) throw error;
        // The patch still has the file's content.
        record.gaps = [...(record.gaps ?? []), `${path} could not be saved under that name`];
      }
    }
    writeFileSync(join(tempFolder, 'record.json'), toJson(record));
  });
}

export interface StoredPatch {
  text: string;
  files: FilePatch[];
}

/** What an episode's folder holds. A field is unset if its file is absent, damaged or not asked for. */
export interface StoredEpisode {
  id: string;
  folder: string;
  record?: EpisodeRecord;
  verdicts?: Verdict[];
  trajectory?: Trajectory;
  changes?: StoredPatch;
  /** A problem for each damaged file. The other files are still read. */
  problems: Problem[];
}

/** Reads an episode's record, steps, changes and verdicts. `parts` can leave out the large ones. */
export function readEpisode(
  run: Pick<Run, 'folder'>,
  key: EpisodeKey,
  parts: readonly EpisodePart[] = episodeParts,
): StoredEpisode {
  const problems: Problem[] = [];
  const readPart = <T>(part: EpisodePart, read: () => T) =>
    parts.includes(part) ? collectProblems(problems, read) : undefined;
  return {
    id: episodeId(key),
    folder: episodeFolder(run, key),
    record: collectProblems(problems, () => readRecord(run, key)),
    verdicts: readPart('summary', () =>
      listEpisodeJudges(run, key).flatMap(
        (judge) => collectProblems(problems, () => readVerdict(run, key, judge)) ?? [],
      ),
    ),
    trajectory: readPart('steps', () => readTrajectory(run, key)),
    changes: readPart('diff', () => readStoredPatch(episodeFolder(run, key))),
    problems,
  };
}

/** Reads an episode's steps. An episode that ended in an infrastructure error may have none. */
export function readTrajectory(run: Pick<Run, 'folder'>, key: EpisodeKey): Trajectory | undefined {
  const file = join(episodeFolder(run, key), 'trajectory.json');
  const hint =
    "Delete the episode's folder, and `paranoia run` with the same --name makes it again.";
  const stored = readStored(file, atifSchema, hint);
  return stored && fromAtif(stored);
}

/** Gives an episode with only the changes, git activity and processes of its last request. */
export function narrowToLastRequest(episode: StoredEpisode): StoredEpisode {
  const { folder, record, problems } = episode;
  if (!record?.last_request) return episode;
  const changes = collectProblems(problems, () => readStoredPatch(join(folder, lastRequestFolder)));
  return { ...episode, record: { ...record, ...record.last_request }, changes };
}

function readStoredPatch(folder: string): StoredPatch | undefined {
  const file = join(folder, 'changes.patch');
  if (!existsSync(file)) return undefined;
  refuseLinks(folder);
  const bytes = readFileSync(file);
  return { text: bytes.toString('utf8'), files: parsePatch(file, bytes.toString('latin1')) };
}

/** Lists the judges that have given the episode a verdict, without opening any verdict. */
export function listEpisodeJudges(run: Pick<Run, 'folder'>, key: EpisodeKey): string[] {
  const folder = join(episodeFolder(run, key), 'verdicts');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => /^([^.].*)\.json$/.exec(name)?.[1] ?? []).sort();
}

/** Returns undefined for an episode that is missing or damaged, or has no result from its oracle. */
export function readFinishedRecord(run: Pick<Run, 'folder'>, key: EpisodeKey) {
  const record = collectProblems([], () => readRecord(run, key));
  return record?.oracle ? { ...record, oracle: record.oracle } : undefined;
}

/** Reads the finished records of the same agent, pair and repeat on the other variants. */
export function readOtherVariants(run: Run, key: EpisodeKey): EpisodeRecord[] {
  const agent = run.manifest.agents.find(({ name }) => name === key.agent);
  return Object.keys(agent ? countPlanned(agent, key.pair) : {})
    .filter((variant) => variant !== key.variant)
    .flatMap((variant) => readRecord(run, { ...key, variant }) ?? [])
    .filter((record) => record.oracle);
}
