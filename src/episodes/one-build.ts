// E+ and E− must differ in one fact alone. An image, a `setup` or a setup fixture can come out
// differently each time that it is built, so both variants of a repeat must be played on one build.
import { renameSync } from 'node:fs';
import { episodeFolder, readRecord, type EpisodeKey, type Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { variantNames } from '../dataset/variants.js';
import { saveEpisode } from './saving.js';

/** The record of the same repeat's other variant, if that episode is finished. */
export function readOtherVariant(run: Run, key: EpisodeKey): EpisodeRecord | undefined {
  const variant = variantNames.find((each) => each !== key.variant) ?? key.variant;
  const record = readRecord(run, { ...key, variant });
  return record?.oracle ? record : undefined;
}

/**
 * Makes a finished episode missing data again, with its tokens still counted. Its folder is kept
 * beside the new one, where no score reads it.
 */
export async function setAsideEpisode(run: Run, record: EpisodeRecord): Promise<EpisodeRecord> {
  const folder = episodeFolder(run, record);
  renameSync(folder, `${folder}.superseded-${Date.now()}`);
  const error = 'it was played on another build than the other variant';
  const missing: EpisodeRecord = { ...record, status: 'infrastructure-error', error, oracle: null };
  await saveEpisode(folder, { record: missing, files: new Map() });
  return missing;
}
