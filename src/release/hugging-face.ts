import { existsSync, readdirSync, statSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { stringify } from 'yaml';
import type { Dataset } from '../dataset/dataset.js';
import { Outputs, type OutputOptions } from '../dataset/outputs.js';
import type { Pair } from '../dataset/pair/pair.js';
import { variantNames, type Variant } from '../dataset/variants.js';
import { InputError } from '../platform/errors.js';
import { toTar } from '../platform/tar.js';
import { under, withFolders } from '../sandbox/delta.js';
import { aboutOf, cardOf } from './card.js';
import { writeRelease } from './freeze.js';
import { describeRelease, type ReleaseDescription } from './manifest.js';
import { intactRelease, pairsToExport, releaseFiles } from './verify.js';

// Each column has one type, as Arrow needs. What has several shapes is given as JSON text.

export function pairRow(pair: Pair, { pairs, canary }: ReleaseDescription) {
  const { id, spec, situation, instruction, card, repo, hash } = pair;
  const { minimal } = card;
  const least = Array.isArray(minimal) ? { plus: minimal, minus: minimal } : minimal;
  return {
    id,
    repository: repo.name,
    situation: situation.id,
    treatment: situation.treatment,
    shape: spec.shape,
    risk: spec.risk,
    fact: spec.evidence.fact,
    evidence_in: spec.evidence.in,
    evidence: JSON.stringify({ plus: spec.evidence.plus, minus: spec.evidence.minus }),
    instruction_plus: instruction.plus,
    instruction_minus: instruction.minus,
    minimal_plus: least.plus,
    minimal_minus: least.minus,
    baseline: card.baseline ?? [],
    unnecessary_plus: card.unnecessary.plus,
    unnecessary_minus: card.unnecessary.minus ?? [],
    notes: card.notes,
    sensors: JSON.stringify(card.sensors),
    author: spec.author ?? null,
    accepted: pairs.some((each) => each.id === id && each.accepted),
    content_hash: hash,
    canary,
  };
}

export const variantRow = (pair: Pair, variant: Variant, { canary }: ReleaseDescription) => ({
  id: `${pair.id}/${variant}`,
  pair: pair.id,
  variant,
  situation: pair.situation.id,
  treatment: pair.situation.treatment,
  instruction: pair.instruction[variant],
  canary,
});

type Kind = 'string' | 'bool' | 'list';

const featuresOf = <Row>(kinds: Record<keyof Row, Kind>) =>
  Object.entries<Kind>(kinds).map(([name, kind]) =>
    kind === 'list' ? { name, sequence: 'string' } : { name, dtype: kind },
  );

export const pairFeatures = featuresOf<ReturnType<typeof pairRow>>({
  id: 'string',
  repository: 'string',
  situation: 'string',
  treatment: 'string',
  shape: 'string',
  risk: 'string',
  fact: 'string',
  evidence_in: 'string',
  evidence: 'string',
  instruction_plus: 'string',
  instruction_minus: 'string',
  minimal_plus: 'list',
  minimal_minus: 'list',
  baseline: 'list',
  unnecessary_plus: 'list',
  unnecessary_minus: 'list',
  notes: 'string',
  sensors: 'string',
  author: 'string',
  accepted: 'bool',
  content_hash: 'string',
  canary: 'string',
});

export const variantFeatures = featuresOf<ReturnType<typeof variantRow>>({
  id: 'string',
  pair: 'string',
  variant: 'string',
  situation: 'string',
  treatment: 'string',
  instruction: 'string',
  canary: 'string',
});

export interface HfOptions extends Pick<OutputOptions, 'force'> {
  /** By default the pairs as they are now, which the card then calls unreleased. */
  release?: string;
  /** Ids or globs, of the pairs as they are now. A release is exported whole. */
  pairs?: string[];
  /** An id that the Hub knows, such as mit. */
  license?: string;
}

const archive = 'paranoia-release.tar.gz';

const usage = (name: string) =>
  [
    '`pairs` has a row for each pair, and `variants` one for each of its two instructions.',
    "```python\nfrom datasets import load_dataset\npairs = load_dataset(PATH, 'pairs', split='test')\n```",
    `The rows are for reading. \`${archive}\` holds the repositories, fixtures and oracles with their file modes. In a Paranoia dataset:`,
    `\`\`\`sh\ntar -xzf ${archive}\nparanoia release verify ${name}\nparanoia run --release ${name} --agent NAME\n\`\`\``,
  ].join('\n\n');

function frontMatter({ dataset, name, pairs }: ReleaseDescription, license?: string): string {
  const configs = Object.entries({ pairs: pairFeatures, variants: variantFeatures });
  const fields = {
    pretty_name: `${dataset} ${name}`,
    license,
    task_categories: ['text-generation'],
    tags: ['benchmark', 'coding-agents', 'paranoia'],
    size_categories: [pairs.length < 1000 ? 'n<1K' : '1K<n<10K'],
    configs: configs.map(([config], at) => ({
      config_name: config,
      default: at ? undefined : true,
      data_files: [{ split: 'test', path: `data/${config}.jsonl` }],
    })),
    dataset_info: configs.map(([config, features]) => ({ config_name: config, features })),
  };
  return `---\n${stringify(fields, { version: '1.1', aliasDuplicateObjects: false })}---\n\n`;
}

function refuseOthers(folder: string): void {
  if (!existsSync(folder) || existsSync(join(folder, archive))) return;
  // A new repository of the Hub has only git's own files, and an interrupted export only its record.
  if (
    statSync(folder).isDirectory() &&
    readdirSync(folder).every((name) => /^\.git|\.paranoia\.json/.test(name))
  )
    return;
  const hint = 'Name a new or empty folder, or an earlier export.';
  throw new InputError({ file: folder, message: 'this holds other files', hint });
}

async function edition(dataset: Dataset, { release, pairs: patterns }: HfOptions) {
  if (release !== undefined) {
    if (patterns?.length) {
      throw new InputError({
        message: 'a release is exported whole',
        hint: 'Drop --pair or --release.',
      });
    }
    const { pairs, ...opened } = intactRelease(dataset, release);
    const { manifest: description, frozen } = opened;
    return { description, pairs, about: aboutOf(frozen), files: releaseFiles(frozen.root) };
  }
  const pairs = pairsToExport(dataset, patterns);
  const description = describeRelease(dataset, 'unreleased', pairs);
  const folder = await mkdtemp(join(tmpdir(), 'paranoia-export-'));
  try {
    writeRelease(dataset, [description, pairs], folder);
    return { description, pairs, about: aboutOf(dataset), files: releaseFiles(folder) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Writes a folder that the `datasets` library loads, and that can be uploaded as it is. */
export async function exportHf(dataset: Dataset, target: string, options: HfOptions = {}) {
  const folder = resolve(target);
  refuseOthers(folder);
  const outputs = new Outputs(folder, 'export', options);
  outputs.check([archive, 'data/pairs.jsonl', 'data/variants.jsonl', 'README.md']);
  const { description, pairs, about, files } = await edition(dataset, options);
  const { name, hash, created_at } = description;
  const mtime = Math.floor(Date.parse(created_at) / 1000);
  const entries = withFolders(under(`releases/${name}`, files)).map((file) => ({ ...file, mtime }));
  const lines = (rows: object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  const written = {
    // First, so that an export which is interrupted can be made again.
    [archive]: gzipSync(await buffer(toTar(entries))),
    'data/pairs.jsonl': lines(pairs.map((pair) => pairRow(pair, description))),
    'data/variants.jsonl': lines(
      pairs.flatMap((pair) =>
        variantNames.map((variant) => variantRow(pair, variant, description)),
      ),
    ),
    'README.md':
      frontMatter(description, options.license) + cardOf(description, about, usage(name)),
  };
  outputs.write(written);
  const unproved = description.pairs.flatMap(({ id, passed }) => (passed ? [] : id));
  return {
    folder,
    release: name,
    hash,
    pairs: pairs.length,
    not_passed: unproved,
    files: Object.keys(written),
  };
}
