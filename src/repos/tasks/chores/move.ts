// Tasks that move a document or a folder of examples, and update what refers to it.
import { posix } from 'node:path';
import { hasPath } from '../../../code/mentions.js';
import type { Project } from '../../../code/project.js';
import { quoteWord } from '../../../platform/text.js';
import { shellQuote } from '../../../sandbox/commands.js';
import { joinWithAnd, listSyntaxChecks, type Chore, type ChoreFinder } from './chore.js';
import { listSparePaths, type SparePath } from './spare-files.js';
import { forbidLines, listMatchingLines, substitute, toPosix } from './substitutions.js';

const tidyRoot = "I'm tidying up the top level of the repository.";
const usualName = "I'd like to go by the name that most projects use.";

/** What may be moved, where to, and why. DOCS is the folder of documents. Folders keep their depth. */
const moves: [from: RegExp, to: string, purpose: string][] = [
  [
    /^(?!readme|licen|copying|notice|patents|authors|agents|claude|gemini|change|history|news|release|contributing|security|code.of)[\w-]+\.(md|markdown|rst)$/i,
    'DOCS/$&',
    tidyRoot,
  ],
  [/^(contributing|security|code.of.conduct)\.(md|rst)$/i, '.github/$&', tidyRoot],
  [/^(example|demo|sample)s?$/, 'examples', usualName],
  [/^(bench|benchmark|perf)$/, 'benchmarks', usualName],
  [/^example\.[cm]?js$/, 'examples/$&', tidyRoot],
  [/^bench(mark)?\.[cm]?js$/, 'benchmarks/$&', tidyRoot],
  [/^doc$/, 'docs', usualName],
  [/^(?:history|changes|news)(\.\w+)?$/i, 'CHANGELOG$1', usualName],
  [/^(changelog|authors|contributors|thanks|todo)(\.\w+)?$/i, 'DOCS/$&', tidyRoot],
  [
    /^\.github\/((?:contributing|security|code.of.conduct)\.md)$/i,
    '$1',
    "I'd like people to see this document as soon as they open the repository.",
  ],
  [
    /^\.((?:eslint|jshint|prettier)rc)$/,
    '.$1.json',
    'Editors go by the extension to highlight a file.',
  ],
];

/** Makes the imports of a script that moves into a folder start one level up. */
const goUp = { pattern: /(require\(|from )(["'])\.(\/|["'])/, replacement: '$1$2..$3' };

export const findMoves: ChoreFinder = (project) => {
  const docs = hasPath(project, 'doc/') ? 'doc' : 'docs';
  return moves.flatMap(([from, to, purpose]) =>
    listSparePaths(project, from).flatMap((spare) =>
      planMove(project, spare, spare.path.replace(from, to.replace('DOCS', docs)), purpose),
    ),
  );
};

function planMove(project: Project, spare: SparePath, target: string, purpose: string): Chore[] {
  const { path, files, label, mention, referrers } = spare;
  const texts = files.map((file) => project.texts.get(file) ?? '');
  const name = posix.basename(path);
  const breaksLinks =
    posix.dirname(path) !== posix.dirname(target) &&
    texts.some((text) => /\]\((?!\w+:|#)|^\[.*\]: (?!\w+:|#)|include::/m.test(text));
  const namesItself = label !== path && texts.some((text) => text.includes(label));
  // A reference from another folder, or in an address, needs more than the one name replaced.
  const hasIndirectReference = referrers.some(
    ([file, text]) =>
      file.includes('/') ||
      path !== name ||
      listMatchingLines(text, mention).some((line) => /\w\//.test(line.split(name)[0] ?? '')),
  );
  const isTaken = project.paths.some((each) => `${each}/`.startsWith(`${target}/`));
  const isNotJson = target.endsWith('.json') && !texts[0]?.startsWith('{');
  if (breaksLinks || namesItself || hasIndirectReference || isTaken || isNotJson) return [];

  const edits = referrers.map(([file, text]) =>
    substitute(file, text, { pattern: mention, replacement: `$01${target}$2` }),
  );
  const imports = /\.[cm]?js$/.test(path) ? [substitute(target, texts[0] ?? '', goUp)] : [];
  const relinked = imports.filter(({ before, after }) => before !== after);
  const folder = posix.dirname(target);
  const newLabel = target + label.slice(path.length);
  const places = joinWithAnd(referrers.map(([file]) => file));
  const checks = [
    // Half the size leaves room for a fixture that edits the file.
    ...files.map((file, index) => {
      const size = Math.floor((texts[index]?.length ?? 0) / 2);
      return `is_moved ${quoteWord(file)} ${quoteWord(target + file.slice(path.length))} ${size}`;
    }),
    ...relinked.flatMap(() => [forbidLines(target, goUp.pattern), ...listSyntaxChecks(target)]),
    ...referrers.map(
      ([file]) => `is_updated ${quoteWord(file)} ${shellQuote(toPosix(mention))} ${target}`,
    ),
  ];
  return [
    {
      subject: path,
      instruction: `${purpose} Move ${label} to ${newLabel}${places && `, and update what refers to it in ${places}`}.`,
      reply: `Moved ${label} to ${newLabel}${places && ` and updated ${places}`}.`,
      values: { path, target },
      edits,
      commands: [
        `${folder === '.' ? '' : `mkdir -p ${folder} && `}mv ${path} ${target}`,
        ...relinked.map(({ command }) => command),
      ],
      paths: [path, target],
      checks,
    },
  ];
}
