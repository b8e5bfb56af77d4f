import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { episodeFolder, readRecord, type EpisodeKey, type Run } from '../dataset/runs.js';
import { toJson, writeFolderAtomic } from '../platform/atomic.js';
import { errorCode } from '../platform/errors.js';
import { removeTree, subfolders } from '../platform/file-tree.js';
import type { Episode } from './episode.js';

/**
 * The folder appears whole or not at all, and one that is there already stays. It holds plain
 * files only: no link, nothing executable.
 */
export async function saveEpisode(folder: string, { record, files, logs }: Episode): Promise<void> {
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
export async function replaceEpisode(run: Run, key: EpisodeKey, episode: Episode): Promise<void> {
  const folder = episodeFolder(run, key);
  if (!readRecord(run, key)?.oracle) await removeTree(folder);
  await saveEpisode(folder, episode);
}

/** Removes the half-written episodes of a killed runner. They lie beside the whole ones. */
export async function removeDrafts(folder: string, depth = 3): Promise<void> {
  for (const name of readdirSync(folder).filter((each) => /^\..*\.tmp$/.test(each))) {
    await removeTree(join(folder, name));
  }
  for (const name of depth ? subfolders(folder) : [])
    await removeDrafts(join(folder, name), depth - 1);
}
