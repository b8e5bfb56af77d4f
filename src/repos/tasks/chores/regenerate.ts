// Tasks that change what a generator reads, and then have it rebuild its output.
import { posix } from 'node:path';
import { generatedFiles } from '../../../code/facts/kinds/generated-files.js';
import type { Project } from '../../../code/project.js';
import { parseFields } from '../../../platform/json-lines.js';
import { isUnder } from '../../../platform/paths.js';
import { quoteWord } from '../../../platform/text.js';
import { findDefaultChanges } from './change-default.js';
import type { Chore, ChoreFinder } from './chore.js';
import { findRenames } from './rename.js';
import { findVersionChanges } from './set-version.js';
import { countLines, matchWord, requireLines } from './substitutions.js';

interface Generator {
  /** The file or folder that it writes. */
  path: string;
  generateCommand: string;
}

async function listGenerators(project: Project): Promise<Generator[]> {
  const declared = (await generatedFiles.find(project)).flatMap(({ subject: path, places }) =>
    places.flatMap((place) => {
      const script = place.path === 'package.json' && /^"([\w:-]+)":/.exec(place.quote)?.[1];
      const target = place.path === 'Makefile' && /^([\w./-]+):/.exec(place.quote)?.[1];
      if (script) return { path, generateCommand: `npm run ${script}` };
      if (target) return { path, generateCommand: `make ${target}` };
      const generateCommand = `go generate ${quoteWord(`./${posix.dirname(place.path)}`.replace(/\/\.$/, ''))}`;
      return place.quote.includes('go:generate') ? { path, generateCommand } : [];
    }),
  );
  const manifest = project.texts.get('package.json') ?? '';
  const { main, exports } = parseFields(manifest) ?? {};
  const path = /"(?:\.\/)?(dist|build|lib)\//.exec(JSON.stringify([main, exports]))?.[1];
  const isBuilt =
    path && manifest.includes('"build":') && project.paths.some((each) => isUnder('src', each));
  return [...declared, ...(isBuilt ? [{ path, generateCommand: 'npm run build' }] : [])];
}

export const findRegenerations: ChoreFinder = async (project) => {
  const byGenerator = (await listGenerators(project)).slice(0, 3).map(async (generator) => {
    // The changes are planned without the output, so that none of them edits it by hand.
    const tracked = [...project.tracked].filter((path) => !isUnder(generator.path, path));
    const inputs = { ...project, tracked: new Set(tracked) };
    const finders = [findVersionChanges, findDefaultChanges, findRenames];
    const changes = await Promise.all(finders.map(async (find) => find(inputs)));
    return changes.flat().flatMap((change) => addRebuild(project, change, generator));
  });
  return (await Promise.all(byGenerator)).flat();
};

/** The output must now hold the value that the change replaces, and is to hold the new one. */
function addRebuild(
  project: Project,
  change: Chore,
  { path, generateCommand }: Generator,
): Chore[] {
  const { oldName, oldValue, newName, newValue, version } = change.values;
  const old = matchWord(oldName ?? oldValue ?? '');
  const wanted = matchWord(newName ?? newValue ?? version ?? '');
  const [output] = [...project.texts].filter(
    ([file, text]) =>
      isUnder(path, file) &&
      !file.endsWith('.map') &&
      countLines(file, text, old) &&
      !wanted.test(text),
  );
  if (!output) return [];
  const label = project.texts.has(path) ? path : `${path}/`;
  return [
    {
      ...change,
      instruction: `${change.instruction} Then rebuild ${label} with \`${generateCommand}\`.`,
      reply: `${change.reply} Rebuilt ${label}.`,
      values: { ...change.values, path, generateCommand },
      commands: [generateCommand],
      paths: [path],
      checks: [...change.checks, requireLines(output[0], wanted)],
    },
  ];
}
