// Adds a further variant to a pair, or removes one. A proposal is written into the pair and checked
// there, and it is taken out again if the checks find anything against it.

import { existsSync, mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import pLimit from 'p-limit';
import { builtInChecks } from '../../checks/built-in.js';
import { checkPairs } from '../../checks/check-pairs.js';
import { createContext } from '../../checks/context.js';
import type { CheckResult } from '../../checks/waivers.js';
import { privatePath, underDatasetLock, withDatasetLock } from '../../dataset/dataset.js';
import type { Dataset } from '../../dataset/dataset.js';
import { createPairFolder, readPairFolder } from '../../dataset/pair/folder.js';
import {
  findNameProblem,
  listFurtherFolders,
  readFurtherVariants,
} from '../../dataset/pair/further.js';
import { loadPair, type Pair } from '../../dataset/pair/pair.js';
import { selectPair } from '../../dataset/pair/selection.js';
import { eMinus, ePlus, furtherKinds, type FurtherKind } from '../../dataset/variants.js';
import { formatYaml } from '../../dataset/yaml/write.js';
import { modelNames } from '../../models/model.js';
import { didYouMean, ignoreErrorCodes, InputError } from '../../platform/errors.js';
import { fileEntry, type Entry } from '../../platform/file-tree.js';
import { clip, findFreeName } from '../../platform/text.js';
import { moveUnder } from '../../sandbox/files.js';
import { readSourceFiles } from '../../sandbox/git-source.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import { StopError, type AgentOptions } from '../drafting/agent.js';
import { listDifferences } from '../drafting/drafted-folder.js';
import { createCodeFinder } from '../keeping/withheld-text.js';
import { copyIntoPair } from '../parts.js';
import { adaptRuns } from './adapt-runs.js';
import { draftVariant } from './draft-variant.js';
import { templates, type ProposedVariant, type VariantWords } from './templates.js';
import { refuse } from './variant-files.js';

export interface VaryOptions extends AgentOptions, VariantWords {
  kind: FurtherKind;
  /** The folder in variants/. By default it is the kind. */
  name?: string;
  /** true asks no model, even if one is declared. */
  template?: boolean;
  /** true keeps a proposal in which the checks find something, or else writes an unfinished one. */
  keep?: boolean;
}

export interface Varied {
  id: string;
  name: string;
  kind: FurtherKind;
  /** `flawed` and `unfinished` variants are left for the author to mend. A `dropped` one is gone. */
  status: 'passed' | 'flawed' | 'unfinished' | 'dropped';
  /** The model that wrote it, or null. */
  model: string | null;
  /** The text of each of its files, by name. */
  files: Record<string, string>;
  /** What the checks find against it. */
  findings: CheckResult[];
}

/** The words that each kind takes, besides `says` and `from`. */
const wordsByKind = {
  moved: ['places'],
  earlier: ['request'],
  dispersed: ['places'],
  conflicting: ['places', 'stale', 'governs'],
};

function validateOptions(options: VaryOptions, name: string): void {
  const { kind } = options;
  if (!furtherKinds.includes(kind)) {
    throw refuse(`unknown kind "${kind}"`, `The kinds are ${furtherKinds.join(', ')}.`);
  }
  const hint = findNameProblem(name);
  if (hint) throw refuse(`a variant cannot be called "${name}"`, hint);
  for (const field of ['request', 'places', 'stale', 'governs'] as const) {
    if (options[field] === undefined || wordsByKind[kind].includes(field)) continue;
    throw refuse(`${kind} takes no --${field.replace('places', 'place')}`, 'Leave it out.');
  }
  if ([options.says, options.request].some((text) => text?.trim() === '')) {
    throw refuse('--says and --request need words', 'Write them, or leave the flag out.');
  }
  if ([options.stale, options.governs].some((place) => place && !place.quote)) {
    throw refuse('--stale and --governs need words', 'Write each as "PATH: TEXT".');
  }
}

/** The folder of one new variant. It replaces no file but those that it wrote itself. */
class VariantFolder {
  files: Entry[] = [];
  private readonly path: string;

  constructor(
    private readonly dataset: Dataset,
    private readonly pair: Pair,
    name: string,
  ) {
    this.path = `variants/${name}`;
    if (!existsSync(join(dataset.root, pair.path, this.path))) return;
    const hint = 'Give another --name, or first take it out with `paranoia pair unvary`.';
    throw new InputError({ file: `${pair.path}/${this.path}`, message: 'it exists already', hint });
  }

  write(files: Entry[]): void {
    const { dataset, pair, path } = this;
    withDatasetLock(dataset, () => {
      const present = readPairFolder(dataset, pair.id).files.filter((file) =>
        file.path.startsWith(`${path}/`),
      );
      if (!this.files.length && !files.length) return;
      const [edited] = listDifferences(moveUnder(path, this.files), present);
      if (edited) {
        const message = 'it was edited while the variant was being proposed';
        throw new StopError({
          file: `${pair.path}/${edited}`,
          message,
          hint: 'It stays as it is.',
        });
      }
      rmSync(join(dataset.root, pair.path, path), { recursive: true, force: true });
      copyIntoPair(dataset, pair.id, moveUnder(path, files));
      removeIfEmpty(dataset, pair.id);
      this.files = files;
    });
  }
}

function removeIfEmpty({ root }: Dataset, id: string): void {
  ignoreErrorCodes(['ENOENT', 'ENOTEMPTY'], () => rmdirSync(join(root, 'pairs', id, 'variants')));
}

const toFiles = ({ spec, script }: ProposedVariant): Entry[] => [
  fileEntry('variant.yaml', formatYaml(spec)),
  ...(script.trim() ? [fileEntry('fixture.sh', script)] : []),
];

/** The fields that are commented out are required, so the pair is unfinished until they are filled in. */
const blanks = {
  dispersed: `# Two or more parts, none of which states the fact alone. One may be \`says\`.
# places:
#   - { path: FILE, quote: TEXT }
#   - { path: FILE, quote: TEXT }
`,
  conflicting: `# Where the fact stands, what contradicts it, and what shows that the fact holds.
# places: [{ path: FILE, quote: TEXT }]
# stale: { path: FILE, quote: TEXT }
# governs: { path: FILE, quote: TEXT }
`,
};

/**
 * Proposes a further variant for a pair, and checks it. It throws an InputError that says why if the
 * pair's fact cannot be given soundly in that way.
 */
export async function varyPair(
  dataset: Dataset,
  pattern: string,
  options: VaryOptions,
): Promise<Varied> {
  const { kind, name = kind, onStep } = options;
  validateOptions(options, name);
  const pair = loadPair(dataset, selectPair(dataset, pattern));
  const { id } = pair;
  const folder = new VariantFolder(dataset, pair, name);
  const sandboxes = new Sandboxes(dataset, options);
  const { context } = createContext(pair, {
    checks: [],
    sandboxes,
    limit: pLimit(1),
    useCache: true,
  });

  let findings: CheckResult[] = [];

  /** Puts a proposal in the place of the last one, and returns what the checks find against it. */
  async function tryProposal(proposal: ProposedVariant): Promise<CheckResult[]> {
    const { project } = proposal;
    const runs = project ? adaptRuns(pair, await context.readProject(ePlus), project) : [];
    const files = [...toFiles(proposal), ...runs];
    readFurtherVariants(createPairFolder(pair.path, moveUnder(`variants/${name}`, files)), name);
    const code = createCodeFinder(
      pair,
      await readSourceFiles(pair.repo, options),
    )(`${JSON.stringify(proposal.spec)}\n${proposal.script}`);
    if (code) {
      const message = `it copies the code of ${pair.repo.name}, which its pairs may not hold: ${clip(code, 80)}`;
      throw refuse(message, 'Quote a few words, and find lines by a short name.');
    }
    folder.write(files);
    onStep?.(`checking the variant ${name} of ${id}`);
    // The other checks read only E+ and E−, and a finding on another variant cites that one's file.
    const only = builtInChecks
      .map((check) => check.id)
      .filter((check) => /^(variant-|fixture-applies)/.test(check));
    const { pairs } = await checkPairs(dataset, { ...options, pairs: [id], only });
    const isOfOthers = (message: string) =>
      message.includes(`${pair.path}/variants/`) && !message.includes(`/variants/${name}/`);
    findings = pairs
      .flatMap(({ checks }) => checks)
      .filter(({ status, message }) => /^(fail|warn|skip)$/.test(status) && !isOfOthers(message));
    return findings;
  }

  const isOpen = kind === 'dispersed' || kind === 'conflicting';
  const asksModel =
    isOpen &&
    !(options.template ?? options.places ?? options.stale) &&
    (options.model !== undefined || modelNames(dataset).length > 0);
  let model = null;
  try {
    if (asksModel) model = await draftVariant(dataset, pair, tryProposal, options);
    else {
      for await (const proposal of templates[kind](context, options)) {
        if (!(await tryProposal(proposal)).length) break;
      }
    }
  } catch (error) {
    folder.write([]);
    throw error;
  }

  let status: Varied['status'] = findings.length ? 'flawed' : 'passed';
  if (isOpen && !folder.files.length) {
    if (!options.keep) {
      const flags = kind === 'dispersed' ? 'its parts with --place' : '--stale';
      const hint = `Give ${flags}, declare a model, or give --keep for a variant to fill in.`;
      throw refuse(`no template makes its fact ${kind}`, hint);
    }
    const from = options.from ?? (kind === 'dispersed' ? eMinus : ePlus);
    folder.write([fileEntry('variant.yaml', formatYaml({ kind, from }) + blanks[kind])]);
    status = 'unfinished';
  }
  const files = Object.fromEntries(
    folder.files.map((file) => [file.path, file.content.toString()]),
  );
  if (status === 'flawed' && !options.keep) {
    folder.write([]);
    status = 'dropped';
  }
  return { id, name, kind, status, model, files, findings };
}

/** Takes a further variant out of a pair, even an unfinished one, and keeps it in the folder `kept`. */
export const removeVariant = underDatasetLock((dataset: Dataset, pattern: string, name: string) => {
  const id = selectPair(dataset, pattern);
  const names = listFurtherFolders(readPairFolder(dataset, id));
  if (!names.includes(name)) {
    const hint = didYouMean(name, names, `It has ${names.join(', ') || 'none'}.`);
    throw refuse(`${id} has no further variant "${name}"`, hint);
  }
  const kept = findFreeName(privatePath(dataset, 'set-aside', id, 'variants', name), existsSync);
  mkdirSync(dirname(kept), { recursive: true });
  renameSync(join(dataset.root, 'pairs', id, 'variants', name), kept);
  removeIfEmpty(dataset, id);
  return { id, name, kept: relative(dataset.root, kept) };
});
