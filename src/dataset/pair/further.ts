// Besides E+ and E−, a pair may have further variants, each in a folder of variants/. They give the
// fact of E+ in another way, and share the pair's task, oracle and card.
import { InputError } from '../../platform/errors.js';
import { leavesFolder } from '../../platform/paths.js';
import { decodeText } from '../../platform/text-file.js';
import { furtherVariantSchema, type FurtherVariantSpec } from '../schemas/variant.js';
import type { FieldProblem } from '../validation.js';
import { toControlName, variantNamePattern, variantNames, type VariantRole } from '../variants.js';
import { parseYaml, type Parsed } from '../yaml/read.js';
import { readFixture, type Fixture } from './fixture.js';
import type { PairFolder } from './folder.js';
import { readScriptedRun, type Script } from './scripted-run.js';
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

  const fixture = readFixture(folder, `${path}/fixture`);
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
