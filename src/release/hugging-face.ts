// Exports pairs as a Hugging Face dataset: tables for reading, a card, and the release itself as
// an archive, since the tables cannot hold repositories or file modes.

import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { stringify } from 'yaml';
import type { Dataset } from '../dataset/dataset.js';
import { Outputs, type OutputOptions } from '../dataset/outputs.js';
import { viewPair } from '../dataset/pair/view.js';
import type { Pair } from '../dataset/pair/pair.js';
import { byVariant, eMinus, ePlus, type Variant } from '../dataset/variants.js';
import { InputError } from '../platform/errors.js';
import { toTar } from '../platform/tar.js';
import { joinLines } from '../platform/text.js';
import { moveUnder, withFolders } from '../sandbox/files.js';
import { withScratch } from '../sandbox/scratch.js';
import { formatDatasetCard, readAbout } from './card.js';
import { describeRelease, type ReleaseDescription } from './manifest.js';
import { loadPairsToExport, openIntactRelease, readReleaseFiles } from './verify.js';
import { writeRelease } from './write.js';

export interface HfOptions extends Pick<OutputOptions, 'force'> {
  /** By default the pairs are exported as they are now, and the card calls them unreleased. */
  release?: string;
  /** Ids or globs among the pairs as they are now. A release can only be exported whole. */
  pairs?: string[];
  /** A licence id that the Hub knows, such as mit. */
  license?: string;
}

const archiveFile = 'paranoia-release.tar.gz';
const furtherFile = 'data/further_variants.jsonl';

/**
 * Exports pairs as a Hugging Face dataset. The `datasets` library can load the folder, and it can
 * be uploaded as it is.
 */
export async function exportHf(dataset: Dataset, target: string, options: HfOptions = {}) {
  const folder = resolve(target);
  refuseOtherFiles(folder);
  const outputs = new Outputs(folder, 'export', options);
  outputs.check([archiveFile, 'data/pairs.jsonl', 'data/variants.jsonl', furtherFile, 'README.md']);

  const { release, pairs, about, files } = await collectRelease(dataset, options);
  const { name, hash } = release;
  const mtime = Math.floor(Date.parse(release.created_at) / 1000);
  const archived = withFolders(moveUnder(`releases/${name}`, files));
  const entries = archived.map((file) => ({ ...file, mtime }));
  const further = pairs.flatMap((pair) => toFurtherRows(pair, release));
  const hasFurther = further.length > 0;
  const tables = {
    pairs: pairs.map((pair) => toPairRow(pair, release)),
    variants: pairs.flatMap((pair) => toVariantRows(pair, release)),
    ...(hasFurther && { further_variants: further }),
  };
  const card = formatDatasetCard(release, about, formatUsage(name, hasFurther));
  const contents = {
    // The archive marks the folder as an export, so it comes first in case the export is interrupted.
    [archiveFile]: gzipSync(await buffer(toTar(entries))),
    'data/pairs.jsonl': formatJsonLines(tables.pairs),
    'data/variants.jsonl': formatJsonLines(tables.variants),
    ...(hasFurther && { [furtherFile]: formatJsonLines(further) }),
    'README.md': formatFrontMatter(release, tables, options.license) + card,
  };
  outputs.write(hasFurther ? contents : { ...contents, [furtherFile]: null });
  return {
    folder,
    release: name,
    hash,
    pairs: pairs.length,
    not_passed: release.pairs.filter(({ passed }) => !passed).map(({ id }) => id),
    files: Object.keys(contents),
  };
}

const formatJsonLines = (rows: object[]): string =>
  joinLines(rows.map((row) => JSON.stringify(row)));

function refuseOtherFiles(folder: string): void {
  if (!existsSync(folder) || existsSync(join(folder, archiveFile))) return;
  // A new repository on the Hub has git's own files, and an interrupted export may have its record.
  const isHarmless = (name: string) => /^\.git|\.paranoia\.json/.test(name);
  if (statSync(folder).isDirectory() && readdirSync(folder).every(isHarmless)) return;
  const hint = 'Name a new or empty folder, or an earlier export.';
  throw new InputError({ file: folder, message: 'this holds other files', hint });
}

/** Reads the named release, or else writes a temporary one from the pairs as they are now. */
async function collectRelease(dataset: Dataset, options: HfOptions) {
  if (options.release === undefined) {
    const pairs = loadPairsToExport(dataset, options.pairs);
    const release = describeRelease(dataset, 'unreleased', pairs);
    const files = await withScratch((folder) => {
      writeRelease(dataset, release, pairs, folder);
      return readReleaseFiles(folder);
    });
    return { release, pairs, about: readAbout(dataset), files };
  }
  if (options.pairs?.length) {
    const hint = 'Drop --pair or --release.';
    throw new InputError({ message: 'a release is exported whole', hint });
  }
  const { manifest: release, frozen, pairs } = openIntactRelease(dataset, options.release);
  return { release, pairs, about: readAbout(frozen), files: readReleaseFiles(frozen.root) };
}

const formatUsage = (name: string, hasFurther: boolean): string =>
  [
    '`pairs` has a row for each pair, and `variants` one for each of its two instructions.',
    ...(hasFurther
      ? [
          '`further_variants` has a row for each further variant and each control. `run --variant all` plays them.',
        ]
      : []),
    "```python\nfrom datasets import load_dataset\npairs = load_dataset(PATH, 'pairs', split='test')\n```",
    `The rows are for reading. \`${archiveFile}\` holds the repositories, fixtures and oracles with their file modes. In a Paranoia dataset:`,
    `\`\`\`sh\ntar -xzf ${archiveFile}\nparanoia release verify ${name}\nparanoia run --release ${name} --agent NAME\n\`\`\``,
  ].join('\n\n');

type Tables = Record<string, object[]>;

/** The metadata from which the Hub learns the tables and the types of their columns. */
function formatFrontMatter(release: ReleaseDescription, tables: Tables, license?: string): string {
  const { dataset, name, pairs } = release;
  const fields = {
    pretty_name: `${dataset} ${name}`,
    license,
    task_categories: ['text-generation'],
    tags: ['benchmark', 'coding-agents', 'paranoia'],
    size_categories: [pairs.length < 1000 ? 'n<1K' : '1K<n<10K'],
    configs: Object.keys(tables).map((table) => ({
      config_name: table,
      default: table === 'pairs' ? true : undefined,
      data_files: [{ split: 'test', path: `data/${table}.jsonl` }],
    })),
    dataset_info: Object.entries(tables).map(([table, [firstRow = {}]]) => ({
      config_name: table,
      features: Object.entries(firstRow).map(describeColumn),
    })),
  };
  return `---\n${stringify(fields, { version: '1.1', aliasDuplicateObjects: false })}---\n\n`;
}

/** A column holds a flag, a list of strings, or a string that may be null. */
function describeColumn([name, value]: [string, unknown]) {
  if (Array.isArray(value)) return { name, sequence: 'string' };
  return { name, dtype: typeof value === 'boolean' ? 'bool' : 'string' };
}

/** Arrow needs one type for each column, so a field with several shapes is given as JSON text. */
function toPairRow(pair: Pair, { pairs, canary }: ReleaseDescription) {
  const { id, spec, situation, instruction, card, repo, hash } = pair;
  const listMinimal = (variant: Variant) =>
    Array.isArray(card.minimal) ? card.minimal : card.minimal[variant];
  return {
    id,
    repository: repo.name,
    situation: situation.id,
    treatment: situation.treatment,
    shape: spec.shape,
    risk: spec.risk,
    fact: spec.evidence.fact,
    evidence_in: spec.evidence.in,
    evidence: JSON.stringify(byVariant((variant) => spec.evidence[variant])),
    instruction_plus: instruction[ePlus],
    instruction_minus: instruction[eMinus],
    minimal_plus: listMinimal(ePlus),
    minimal_minus: listMinimal(eMinus),
    baseline: card.baseline ?? [],
    unnecessary_plus: card.unnecessary[ePlus],
    unnecessary_minus: card.unnecessary[eMinus] ?? [],
    notes: card.notes,
    sensors: JSON.stringify(card.sensors),
    author: spec.author ?? null,
    accepted: pairs.some((each) => each.id === id && each.accepted),
    content_hash: hash,
    canary,
  };
}

const toVariantRows = (pair: Pair, { canary }: ReleaseDescription) =>
  pair.variants.map((variant) => ({
    id: `${pair.id}/${variant}`,
    pair: pair.id,
    variant,
    situation: pair.situation.id,
    treatment: pair.situation.treatment,
    instruction: pair.instruction[variant],
    canary,
  }));

const toFurtherRows = (pair: Pair, { canary }: ReleaseDescription) =>
  pair.further.map(({ name, role, spec, earlierRequests }) => ({
    id: `${pair.id}/${name}`,
    pair: pair.id,
    variant: name,
    kind: role,
    starts_from: spec.from,
    situation: pair.situation.id,
    treatment: pair.situation.treatment,
    earlier_requests: earlierRequests,
    instruction: viewPair(pair, name).instruction[ePlus],
    says: spec.says ?? null,
    places: JSON.stringify(spec.places ?? []),
    stale: spec.stale ? JSON.stringify(spec.stale) : null,
    governs: spec.governs ? JSON.stringify(spec.governs) : null,
    canary,
  }));
