import { plannedEpisodes } from '../dataset/runs.js';
import type { RunManifest } from '../dataset/schemas/run.js';
import { plural } from '../platform/text.js';

/** What tells one run from another, since a name may be only a time. */
export const runSynopsis = (manifest: RunManifest): string =>
  [
    manifest.created_at.slice(0, 10),
    plural(plannedEpisodes(manifest).length, 'episode'),
    manifest.agents.map(({ name }) => name).join(', '),
  ].join('  ');
