// What the checks of further variants have in common. Each lists the flaws of one variant, and this
// file makes one finding of the flaws of them all.

import type { Project } from '../../code/project.js';
import { type FurtherVariant } from '../../dataset/pair/further.js';
import { listWrittenVariants } from '../../dataset/pair/view.js';
import type { Pair } from '../../dataset/pair/pair.js';
import type { Place } from '../../dataset/schemas/pair.js';
import type { FieldPath } from '../../dataset/validation.js';
import {
  eMinus,
  ePlus,
  variantLabel,
  type FurtherKind,
  type Variant,
} from '../../dataset/variants.js';
import { uniqueBy } from '../../platform/collections.js';
import { fileEntry } from '../../platform/file-tree.js';
import { isUnder, normalizePath } from '../../platform/paths.js';
import { awaitAll } from '../../platform/pool.js';
import { clip, collapseWhitespace } from '../../platform/text.js';
import { fail, pass, warnOfEach, type Check, type CheckContext } from '../check.js';
import { observePlace } from '../evidence.js';
import { applyWaivers } from '../waivers.js';

/** The further variant that is being checked. */
export interface Subject {
  variant: FurtherVariant;
  /** The context of the pair itself, and the one in which the variant is E+. */
  context: CheckContext;
  view: CheckContext;
  /** The projects of the variant, of E+ and of E−. */
  projects: Record<'own' | Variant, Project>;
}

export interface Flaw {
  /** The field of variant.yaml whose line is cited. */
  field: FieldPath;
  text: string;
  /** With a key, the flaw is a doubt that can be waived. Without one, it fails the check. */
  key?: string;
}

interface Definition<Id> {
  id: Id;
  /** The one kind of variant that it tests. By default it tests them all. */
  kind?: FurtherKind;
  /** The headlines of a pass, and of a warning or failure. */
  passes: string;
  fails: string;
  hint: string;
  findFlaws: (subject: Subject) => AsyncIterable<Flaw> | Iterable<Flaw>;
}

/** Whether a variant's files may differ from those of the variant that it starts from. */
export const changesFiles = ({ fixture, spec }: FurtherVariant): boolean =>
  Boolean(fixture.patch ?? fixture.script ?? spec.untracked);

export function defineVariantCheck<Id extends string>(
  definition: Definition<Id>,
): Check & { id: Id } {
  const { id, kind, passes, fails, hint, findFlaws } = definition;
  const listVariants = (pair: Pair) =>
    listWrittenVariants(pair).filter(({ role }) => role === (kind ?? role));

  async function checkVariant(context: CheckContext, variant: FurtherVariant) {
    const view = context.view(variant.name);
    const projects = {
      own: await view.readProject(ePlus),
      plus: await context.readProject(ePlus),
      minus: await context.readProject(eMinus),
    };
    const found = [];
    for await (const { field, text, key } of findFlaws({ variant, context, view, projects })) {
      const { line = 1 } = variant.locate({ path: field, message: '' });
      found.push({
        key: key && `${variant.name}/${key}`,
        text: `${variant.file}:${line}: ${text}`,
      });
    }
    return uniqueBy(found, ({ key, text }) => key ?? text);
  }

  return {
    id,
    waivable: 'each-doubt',
    appliesTo: (pair) => listVariants(pair).length > 0,
    async run(context) {
      const variants = listVariants(context.pair);
      const flaws = (await awaitAll(variants.map((each) => checkVariant(context, each)))).flat();
      const faults = flaws.filter(({ key }) => !key);
      const doubts = flaws.flatMap(({ key, text }) => (key ? { key, text } : []));
      if (faults.length) {
        const standing = doubts.filter(({ key }) => !context.pair.spec.waive?.[`${id}/${key}`]);
        return fail(fails, { details: [...faults, ...standing].map(({ text }) => text), hint });
      }
      if (doubts.length) return warnOfEach(fails, doubts, { hint });
      return pass(`${passes}: ${variants.map(({ name }) => name).join(', ')}`);
    },
  };
}

/** Puts the real names into a message about a variant's view, which calls its two sides E+ and E−. */
export const relabel = (message: string, { name, spec }: FurtherVariant): string =>
  message.replace(/E[+−]/g, (label) => (label === 'E+' ? name : variantLabel(spec.from)));

/** Runs a check of pairs on a variant's view. What the author has waived for the pair stays waived. */
export async function* reuseCheck(
  check: Check,
  view: CheckContext,
  variant: FurtherVariant,
): AsyncGenerator<Flaw> {
  const finding = await check.run(view);
  const { status, doubts } = applyWaivers(check, finding, view.pair.spec.waive);
  if (status !== 'fail' && status !== 'warn') return;
  const [headline = '', ...rest] = relabel(finding.message, variant).split('\n');
  const field = ['from'];
  for (const { key, text } of doubts ?? []) {
    yield { field, key: `${check.id}/${key}`, text: `${headline}: ${relabel(text, variant)}` };
  }
  if (doubts) return;
  const details = rest.filter((line) => line.startsWith(' '));
  const key = status === 'warn' ? check.id : undefined;
  yield { field, key, text: [headline, ...details].join('\n') };
}

/** Something that variant.yaml declares. Without a path, it stands in what the user says. */
export type Piece = Partial<Place> & { field: FieldPath };

const toPiece = (given: Partial<Place>, ...field: FieldPath): Piece => ({
  ...given,
  path: given.path && normalizePath(given.path),
  field,
});

/** Lists where the fact stands, or each of its parts. */
export const listParts = ({ spec: { says, places = [] } }: FurtherVariant): Piece[] => [
  ...(says ? [toPiece({ quote: says }, 'says')] : []),
  ...places.map((place, index) => toPiece(place, 'places', index)),
];

/** Lists the parts of the fact, and the two statements of a conflict. */
export const listPieces = (variant: FurtherVariant): Piece[] => [
  ...listParts(variant),
  ...(['stale', 'governs'] as const).flatMap((field) =>
    variant.spec[field] ? toPiece(variant.spec[field], field) : [],
  ),
];

export const isInFile = (piece: Piece): piece is Piece & Place => piece.path !== undefined;

/** Looks for a place in a project. */
export function observeIn({ paths, tracked, texts }: Project, place: Place) {
  const within = paths.filter((path) => isUnder(place.path, path));
  const files = within.map((path) => fileEntry(path, texts.get(path) ?? ''));
  return observePlace(
    { paths: within.length ? [place.path] : [], tracked: [...tracked], files },
    place,
  );
}

export const showQuote = (text: string): string => `"${clip(collapseWhitespace(text), 120)}"`;
