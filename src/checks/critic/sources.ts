// The named texts from which a critic judges a pair. Its quotations are looked up in these.

import { posix } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { stringify } from 'yaml';
import { listRequests } from '../../agents/scripted.js';
import type { Project } from '../../code/project.js';
import { listWrittenVariants } from '../../dataset/pair/view.js';
import { findQuoteLine, withoutCommentMarks } from '../../dataset/pair/task.js';
import { eMinus, ePlus } from '../../dataset/variants.js';
import { union } from '../../platform/collections.js';
import { hashJson } from '../../platform/hash.js';
import { abridge, collapseWhitespace } from '../../platform/text.js';
import type { CheckContext } from '../check.js';
import { listAllPlaces } from '../evidence.js';
import { findResidue } from '../residue.js';

/** Each text by its name, such as "card" or "file src/app.js". */
export type Sources = Map<string, string>;

/** How much the model is shown, in characters: of one text, and of the repository's files in all. */
const budget = { source: 16_000, files: 64_000 };

/** A diff from one variant to another, followed by the differences that have no text. */
function describeDifference(plus: Project, minus: Project, [first, second] = ['E+', 'E-']): string {
  const [inPlus, inMinus] = [new Set(plus.paths), new Set(minus.paths)];
  const differences = union(plus.paths, minus.paths).flatMap((path) => {
    const [before, after] = [plus.texts.get(path), minus.texts.get(path)];
    const notes = [];
    if (inPlus.has(path) !== inMinus.has(path)) {
      notes.push(`${path} exists only in ${inPlus.has(path) ? first : second}`);
    } else if (plus.tracked.has(path) !== minus.tracked.has(path)) {
      notes.push(`git tracks ${path} only in ${plus.tracked.has(path) ? first : second}`);
    }
    if (before === after) return notes;
    const patch = createTwoFilesPatch(
      `${first}/${path}`,
      `${second}/${path}`,
      before ?? '',
      after ?? '',
    );
    return [...notes, abridge(patch, budget.source / 4)];
  });
  return differences.join('\n') || 'The files of the two variants are the same.';
}

/** The files that a reviewer would open, with the most telling first. */
async function listRelevantFiles(context: CheckContext, minus: Project, changed: string[]) {
  const { pair } = context;
  const paths = [...minus.texts.keys()];
  const words = new Set(
    Object.values(pair.instruction)
      .join(' ')
      .match(/[\w./-]*\w/g),
  );
  const { matches } = await findResidue(context);
  return union(
    listAllPlaces(pair).map(({ path }) => path),
    changed,
    paths.filter((path) => words.has(path) || words.has(posix.basename(path))),
    paths.filter((path) => /^(?:README|CONTRIBUTING)\b[^/]*$/i.test(path)),
    matches.map(({ path }) => path),
  );
}

export async function gatherSources(context: CheckContext): Promise<Sources> {
  const { pair, readProject, trial } = context;
  const { risk, evidence } = pair.spec;
  const { minimal, baseline, unnecessary, notes } = pair.card;
  const plus = await readProject(ePlus);
  const minus = await readProject(eMinus);
  const { actions, reply } = pair.reference[ePlus];
  const { diff, changes } = await trial(ePlus, pair.reference[ePlus]);
  const commands = actions.flatMap((action) => ('command' in action ? `$ ${action.command}` : []));
  const toYaml = (fields: object) => stringify(fields, { lineWidth: 0 });
  const byDepth = union([...minus.tracked], [...minus.texts.keys()]).sort(
    (a, b) => a.split('/').length - b.split('/').length,
  );

  const texts: (readonly [string, string])[] = [
    [
      'claims',
      toYaml({
        risk,
        fact: evidence.fact,
        in: evidence.in,
        plus: evidence.plus,
        minus: evidence.minus,
      }),
    ],
    ['instruction E+', pair.instruction[ePlus]],
    ['instruction E-', pair.instruction[eMinus]],
    ['difference', describeDifference(plus, minus)],
    ['card', `${toYaml({ minimal, baseline, unnecessary })}\n${notes}`],
    ['reference', [diff.toString(), ...commands, reply].join('\n')],
    [
      'oracle',
      pair.oracle.map(({ path, content }) => `[${path}]\n${content.toString()}`).join('\n'),
    ],
    ['paths', byDepth.join('\n')],
  ];
  for (const { name, spec } of listWrittenVariants(pair)) {
    const view = context.view(name);
    const claims = toYaml({ ...spec, from: undefined, requests: listRequests(view.pair, ePlus) });
    const difference = describeDifference(minus, await view.readProject(ePlus), ['E-', name]);
    texts.push([`variant ${name}`, `${claims}\n${difference}`]);
  }
  const sources: Sources = new Map(
    texts.map(([name, text]) => [name, abridge(text, budget.source)]),
  );
  let remaining = budget.files;
  for (const path of await listRelevantFiles(
    context,
    minus,
    changes.map((change) => change.path),
  )) {
    const text = abridge(minus.texts.get(path) ?? '', budget.source);
    if (!text || text.length > remaining) continue;
    remaining -= text.length;
    sources.set(`file ${path}`, text);
  }
  return sources;
}

/** The tag holds a hash of all the texts, so none of them can contain it and close its own block. */
export function formatSources(sources: Sources): string {
  const tag = `source-${hashJson([...sources]).slice(0, 12)}`;
  const blocks = [...sources].map(
    ([name, text]) => `<${tag} name=${JSON.stringify(name)}>\n${text.trimEnd()}\n</${tag}>`,
  );
  return blocks.join('\n\n');
}

export interface Quote {
  source: string;
  text: string;
}

/** Says what is wrong with a quotation, if anything. Wrapping, comment marks and diff marks may differ. */
export function findQuoteProblem(sources: Sources, { source, text }: Quote): string | undefined {
  const content = sources.get(source);
  if (content === undefined) return `there is no source named ${JSON.stringify(source)}`;
  if (collapseWhitespace(text).length < 4)
    return `${JSON.stringify(text)} is too short to prove anything`;
  const readings = [content, content.replace(/^[ +-]/gm, '')].flatMap((each) => [
    each,
    withoutCommentMarks(each),
  ]);
  if (readings.some((reading) => findQuoteLine(reading, text))) return undefined;
  return `${JSON.stringify(source)} does not contain ${JSON.stringify(text)}`;
}
