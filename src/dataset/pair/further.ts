// Besides E+ and E−, a pair may have further variants, each in a folder of variants/. They give the
// fact of E+ in another way, and share the pair's task, oracle and card.
//
// The rest of the toolkit works on pairs of two variants. So `viewPair` presents a further variant as
// such a pair: the further variant stands as its E+, and the variant that it starts from as its E−.
import { basename, dirname } from 'node:path';
import { InputError } from '../../platform/errors.js';
import { leavesFolder } from '../../platform/paths.js';
import { decodeText } from '../../platform/text-file.js';
import type { PairSpec } from '../schemas/pair.js';
import { furtherVariantSchema, type FurtherVariantSpec } from '../schemas/variant.js';
import type { FieldProblem } from '../validation.js';
import {
  isFurther,
  toControlName,
  variantNamePattern,
  variantNames,
  type VariantName,
  type VariantRole,
} from '../variants.js';
import { parseYaml, type Parsed } from '../yaml/read.js';
import type { PairFolder } from './folder.js';
import type { Fixture, Pair } from './pair.js';
import { readPatch } from './patch.js';
import { readScript, readScriptedRun, type Script, type ScriptedRun } from './scripted-run.js';
import { insertSentence } from './task.js';

export interface FurtherVariant {
  name: string;
  /** Its kind, or `control` for the twin of an `earlier` variant that has the fact in its last turn. */
  role: VariantRole;
  /** The path of its variant.yaml in the dataset. */
  file: string;
  spec: FurtherVariantSpec;
  /** Gives a problem with a field its line of variant.yaml. */
  locate: Parsed<FurtherVariantSpec>['locate'];
  /** It is applied after the fixture of `spec.from`. */
  fixture: Fixture;
  /** The requests that come before the pair's own, each in a turn of its own. */
  earlierRequests: string[];
  /** What a scripted agent does on an earlier request, from the variant's folder first/. */
  earlierScript?: Script;
}

const reservedNames = [...variantNames, 'setup', 'all', 'both', 'control'];

/** Returns the reason why a further variant cannot have this name, if it cannot. */
export function findNameProblem(name: string): string | undefined {
  if (!new RegExp(variantNamePattern).test(name)) return 'Use lower-case words, joined by dashes.';
  const isReserved = reservedNames.includes(name) || name.endsWith(toControlName(''));
  return isReserved ? 'That name has a meaning of its own. Choose another.' : undefined;
}

/** Lists the folders of variants/, in the order of their names. */
export const listFurtherFolders = ({ files }: PairFolder): string[] =>
  [...new Set(files.flatMap(({ path }) => /^variants\/([^/]+)\//.exec(path)?.[1] ?? []))].sort();

/** The fields that belong to one kind, which requires them. */
const fieldsByKind = { conflicting: ['stale', 'governs'], earlier: ['first_request'] } as const;

function* findFieldProblems(spec: FurtherVariantSpec): Generator<FieldProblem> {
  const { kind, says, places = [], stale, governs } = spec;
  for (const [owner, fields] of Object.entries(fieldsByKind)) {
    for (const field of fields) {
      if (owner === kind && !spec[field]) {
        yield { path: ['kind'], message: `${kind} needs \`${field}\``, hint: 'Add it.' };
      } else if (owner !== kind && spec[field]) {
        yield { path: [field], message: `\`${field}\` is only for ${owner}`, hint: 'Remove it.' };
      }
    }
  }
  const parts = places.length + (says ? 1 : 0);
  const needs = {
    moved: Boolean(says) === places.length > 0 && 'either `says` or `places`',
    dispersed: parts < 2 && 'two or more parts, in `places` and `says`',
    conflicting: !parts && '`says` or `places`',
    earlier: (!says || places.length > 0) && '`says`, and no `places`',
  }[kind];
  if (needs) {
    const hint = 'They say where the fact stands.';
    yield { path: ['kind'], message: `${kind} needs ${needs}`, hint };
  }
  for (const { path } of [...places, stale ?? {}, governs ?? {}] as { path?: string }[]) {
    if (path === undefined || !leavesFolder(path)) continue;
    const hint = 'Use a path relative to its root, with no "..".';
    yield { path: [], message: `"${path}" is outside the repository`, hint };
  }
}

/** Reads a variant.yaml, which may still lack the fields that its kind needs. */
export function readVariantSpec(folder: PairFolder, name: string) {
  const path = `variants/${name}`;
  const file = `${folder.path}/${path}/variant.yaml`;
  const hint = findNameProblem(name);
  if (hint) throw new InputError({ file, message: `a variant cannot be called "${name}"`, hint });
  const parsed = folder.read(`${path}/variant.yaml`, (_, bytes) =>
    parseYaml(file, decodeText(file, bytes), furtherVariantSchema),
  );
  if (!parsed) {
    throw new InputError({ file, message: 'no such file', hint: "It holds the variant's kind." });
  }
  return { ...parsed, path, file };
}

/** Reads one folder of variants/. An `earlier` variant comes with its control. */
export function readFurtherVariants(folder: PairFolder, name: string): FurtherVariant[] {
  const { data: spec, locate, path, file } = readVariantSpec(folder, name);
  const problems = [...findFieldProblems(spec)].map(locate);
  if (problems.length) throw new InputError(...problems);

  const fixture = {
    patch: folder.read(`${path}/fixture.patch`, readPatch),
    script: folder.read(`${path}/fixture.sh`, (file, bytes) => ({
      file,
      text: readScript(file, bytes),
    })),
  };
  const variant = { name, role: spec.kind, file, spec, locate, fixture, earlierRequests: [] };
  const { first_request, says } = spec;
  if (first_request === undefined) return [variant];
  const earlierRequests = [insertSentence(first_request)];
  const script = readScriptedRun(folder, `${path}/first`).plus;
  const earlierScript = { ...script, reply: script.reply || 'Done.' };
  return [
    { ...variant, earlierScript, earlierRequests: [insertSentence(first_request, says)] },
    { ...variant, earlierScript, name: toControlName(name), role: 'control', earlierRequests },
  ];
}

/** Lists the further variants that have a folder, which leaves out the controls. */
export const listWrittenVariants = (pair: Pair): FurtherVariant[] =>
  pair.further.filter(({ role }) => role !== 'control');

/** Names E+, E− and then the pair's further variants. */
export const listVariantNames = (pair: Pair): VariantName[] => [
  ...pair.variants,
  ...pair.further.map(({ name }) => name),
];

const knownViews = new WeakMap<FurtherVariant, Pair>();

/** Like `viewPair`, but gives undefined if the pair has no such variant. */
export function findPairView(pair: Pair, name: VariantName): Pair | undefined {
  if (!isFurther(name) || pair.standsFor?.name === name) return pair;
  const variant = pair.further.find((each) => each.name === name);
  if (!variant) return undefined;
  const view = knownViews.get(variant) ?? createView(pair, variant);
  knownViews.set(variant, view);
  return view;
}

/**
 * Returns the pair in which the named variant is played and graded, as its `toSide(name)`. For E+ and
 * E− that is the pair itself.
 */
export function viewPair(pair: Pair, name: VariantName): Pair {
  const view = findPairView(pair, name);
  if (view) return view;
  const hint = `Its variants are ${listVariantNames(pair).join(', ')}.`;
  throw new InputError({ message: `${pair.id} has no variant "${name}"`, hint });
}

function createView(pair: Pair, variant: FurtherVariant): Pair {
  const { from, says, places, untracked } = variant.spec;
  const { fact, terms, terms_except } = pair.spec.evidence;
  const shared = { fact, terms, terms_except };
  const startsWith = pair.spec.untracked?.[from];
  const spec: PairSpec = {
    ...pair.spec,
    evidence: places
      ? { ...shared, in: 'repository', plus: places }
      : { ...shared, in: 'instruction', plus: says ?? '' },
    untracked: { ...pair.spec.untracked, plus: untracked ?? startsWith, minus: startsWith },
  };
  const instruction = insertSentence(pair.task.body, variant.role === 'earlier' ? undefined : says);
  const viewRun = (run: ScriptedRun): ScriptedRun => ({
    ...run,
    plus: run.further?.get(basename(dirname(variant.file))) ?? run.plus,
    minus: run[from],
  });
  return {
    ...pair,
    standsFor: variant,
    further: [],
    spec,
    task: { ...pair.task, data: spec },
    instruction: { plus: instruction, minus: pair.instruction[from] },
    fixtures: {
      ...pair.fixtures,
      plus: { ...pair.fixtures[from], next: variant.fixture },
      minus: pair.fixtures[from],
    },
    reference: viewRun(pair.reference),
    references: pair.references.map(viewRun),
    excess: pair.excess.map(viewRun),
    wrong: pair.wrong.map(viewRun),
  };
}
