import type { PairFolder } from './folder.js';
import { readPatch, type Patch } from './patch.js';
import { readScript } from './scripted-run.js';

/** One step in building a variant's workspace: the patch is applied, and then the script runs. */
export interface Fixture {
  patch?: Patch;
  script?: { file: string; text: string };
  /** A further variant's own fixture, which is applied after that of the variant that it starts from. */
  next?: Fixture;
}

/** Reads the files `stem`.patch and `stem`.sh, of which either may be absent. */
export const readFixture = (folder: PairFolder, stem: string): Fixture => ({
  patch: folder.read(`${stem}.patch`, readPatch),
  script: folder.read(`${stem}.sh`, (file, bytes) => ({ file, text: readScript(file, bytes) })),
});
