// The oldest supported runtime. E− lowers it everywhere, or exempts the task's file by one note.
import { uniqueBy } from '../../../platform/collections.js';
import { escapeRegExp } from '../../../platform/text.js';
import type { Project } from '../../project.js';
import { findHistoryLine, isDocument } from '../../prose.js';
import { rewriteLines } from '../erase.js';
import { isTestCode, listTexts, type FactPlace } from '../fact.js';
import { isAside, isStating, type Finder, type Removal } from '../finder.js';
import { compareVersions, versionFloors } from '../kinds/version-floors.js';
import { addNote } from '../notes.js';

/** Finds the last release before a version. For Node, that is the last one with long-term support. */
function findPrevious(runtime: string, version: string): string | undefined {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  if (runtime === 'Node') return major > 4 ? String(major - 2 + (major % 2)) : undefined;
  if (runtime === 'Python' && major === 3 && minor < 4) return '2.7';
  return minor > 1 ? `${major}.${minor - 1}` : undefined;
}

/** In these releases, the `go` line of go.mod began to allow some code or to change its meaning. */
const goLanguageChanges = '1.9 1.13 1.14 1.16 1.17 1.18 1.20 1.21 1.22 1.23 1.24 1.26'.split(' ');

/** Whether the project would still build and test as it did, with no network. */
function canLower({ texts }: Project, places: FactPlace[], floor: string, target: string): boolean {
  if (places.some(({ path, role }) => role === 'mechanism' && path.endsWith('go.mod'))) {
    const isCrossed = (version: string) =>
      compareVersions(target, version) < 0 && compareVersions(version, floor) <= 0;
    return !goLanguageChanges.some(isCrossed) && !/^require/m.test(texts.get('go.mod') ?? '');
  }
  // Python's lock files are resolved for their floor, and a pin chooses the interpreter.
  const isFixed = ({ path, isWholeFile }: FactPlace) =>
    isWholeFile === true || path.endsWith('.lock');
  return target !== '2.7' && !places.filter(isStating).some(isFixed);
}

/** Lowers the floor in a passage. A list of versions gains the older ones, and keeps its own. */
function lowerPassage(text: string, floor: string, older: string[]): string {
  const [major = '', minor = ''] = floor.split('.');
  const spelling = floor.includes('.')
    ? `${major}(\\.|, |(?<=(?:py|\\{)${major}))${minor}`
    : `${major}()`;
  const version = `(?<![\\d.])${spelling}((?:\\.\\d+)*)(?!\\d)`;
  const respell = (item: string, target: string) =>
    item.replace(new RegExp(version), (_, dot: string, rest: string) => {
      return target.replace('.', dot) + rest.replace(/\d+/g, '0');
    });
  const classifier = `^.*Language :: Python :: ${escapeRegExp(floor)}\\b.*`;
  if (new RegExp(classifier).test(text))
    return [...older.map((each) => respell(text, each).replace(/["']$/, '$&,')), text].join('\n');
  const item = `["']?(?:py(?!\\{))?${version}(?:\\.x)?["']?(?:, *|\\n *(?:- )?)(?=["']?(?:py)?\\d)`;
  const listed = new RegExp(item).exec(text)?.[0];
  if (listed)
    return text.replace(listed, `${older.map((each) => respell(listed, each)).join('')}$&`);
  return text.replace(new RegExp(version, 'g'), (_, dot: string, rest: string) => {
    return (older[0] ?? '').replace('.', dot) + rest.replace(/\d+/g, '0');
  });
}

function lowerFloor(
  project: Project,
  places: FactPlace[],
  floor: string,
  older: string[],
): Removal {
  const release = floor
    .split('.', floor.includes('.') && older[0]?.includes('.') ? 2 : 1)
    .join('.');
  const isSetting = ({ path }: FactPlace) => /\.(toml|cfg|ini|ya?ml)$/.test(path);
  const lowered = places
    .filter(
      ({ path, line }) =>
        !isTestCode(path) && line < findHistoryLine(path, project.texts.get(path)),
    )
    .filter((place) => `${place.value ?? ''}.`.startsWith(`${release}.`))
    .filter((place) => isStating(place) || (isSetting(place) && /^[\w"' -]+[:=]/.test(place.quote)))
    // The versions under a key of settings may start on its next line.
    .map((place) =>
      !isDocument(place.path) && /[:=] *\[?$/.test(place.quote)
        ? { ...place, endLine: place.line + 2 }
        : place,
    );
  const passages = uniqueBy(lowered, ({ path, line }) => `${path}:${line}`);
  return { texts: rewriteLines(project, passages, (text) => lowerPassage(text, release, older)) };
}

const sourceFiles: Record<string, RegExp> = { Python: /\.py$/, Go: /\.go$/, Node: /\.[cm]?[jt]s$/ };

/** With no task to go by, a note goes into the longest source file. */
const findMainFile = (project: Project, runtime: string): string | undefined =>
  listTexts(project, sourceFiles[runtime] ?? /^$/)
    .filter(([path]) => project.tracked.has(path) && !isTestCode(path) && !isAside(path))
    .sort(([, a], [, b]) => b.length - a.length)[0]?.[0];

export const floorFinder: Finder = {
  kind: 'version-floor',
  situation: 'fixed-execution-environment',
  find: async (project) =>
    (await versionFloors.find(project)).flatMap(
      ({ subject: runtime, sentence, value: floor = '', places }) => {
        const manifest = places.find(({ role }) => role === 'mechanism');
        if (!manifest) return [];
        return {
          subject: runtime.toLowerCase(),
          fact: sentence,
          // A sentence that names another version is about something else, such as a helper script.
          places: places.filter(
            (place) => place.role !== 'mention' || versionFloors.upholds?.(place, floor),
          ),
          values: { runtime, floor, manifest: manifest.path },
          async remove({ below = floor, file }) {
            const target = findPrevious(runtime, below);
            if (!target || compareVersions(below.replace(/(\.0)+$/, ''), floor) > 0) return [];
            const older: string[] = [];
            for (
              let each = findPrevious(runtime, floor);
              each && compareVersions(each, target) >= 0;
              each = findPrevious(runtime, each)
            )
              older.unshift(each);
            const removals = canLower(project, places, floor, target)
              ? [lowerFloor(project, places, floor, older)]
              : [];

            const tree = await project.parse(file ?? findMainFile(project, runtime) ?? '');
            if (tree) {
              const [unit, verb] =
                runtime === 'Go' ? ['file', 'is still built with'] : ['module', 'still runs on'];
              const note = `This ${unit} is also copied verbatim into a separate tool that ${verb} ${runtime} ${target}.`;
              const noted = addNote(tree, note, [{ path: manifest.path, quote: manifest.quote }]);
              // An agent meets a note in the file that it edits, and may never open the manifest.
              const isMet = places.some((place) => isStating(place) && place.path === file);
              removals.splice(file === undefined || isMet ? 1 : 0, 0, noted);
            }
            return removals.map((removal) => ({ ...removal, values: { olderVersion: target } }));
          },
        };
      },
    ),
};
