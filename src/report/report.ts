// Writes a report: chooses the folder, renders each format, and saves all the files together.
import { createWriteStream, existsSync, statSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { privatePath, type Dataset } from '../dataset/dataset.js';
import { Outputs, type OutputOptions } from '../dataset/outputs.js';
import { tempPathFor, writeAtomic } from '../platform/atomic.js';
import { union } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import type { Results } from '../scoring/outcome.js';
import type { ContentOptions } from './contents.js';
import { renderCsv } from './formats/csv.js';
import { renderLatex } from './formats/latex.js';
import { renderMarkdown } from './formats/markdown.js';

export const reportFormats = ['html', 'md', 'csv', 'latex', 'svg'] as const;
type ReportFormat = (typeof reportFormats)[number];

export interface ReportOptions extends ContentOptions, OutputOptions {
  /** A folder or, for HTML alone, a name that ends in .html. The default is a folder that git ignores. */
  out?: string;
  /** The default is HTML alone. */
  formats?: readonly ReportFormat[];
  /** False leaves the trajectories and the answer cards out of the HTML. */
  episodes?: boolean;
  signal?: AbortSignal;
  /** Counts the episodes that have been written. */
  onProgress?: (done: number, total: number) => void;
}

export interface WrittenReport {
  folder: string;
  files: { format: ReportFormat; path: string; bytes: number }[];
  provenance: string[];
  warnings: string[];
}

/** A report holds trajectories, so by default it goes into a folder that git ignores. */
function chooseDefaultFolder(dataset: Dataset | undefined, sources: string[]): string {
  const name = sources
    .map((source) => source.replace(/\.[ct]sv$/i, '').replace(/^\.|[^\p{L}\p{N}._-]+/gu, '-'))
    .join('+')
    .slice(0, 60);
  if (dataset) return privatePath(dataset, 'reports', name);
  const reports = resolve('paranoia-reports');
  if (!existsSync(reports)) writeAtomic(join(reports, '.gitignore'), '*\n');
  return join(reports, name);
}

function choosePaths({ runs }: Results, { out, formats = ['html'], dataset }: ReportOptions) {
  if (out !== undefined && /\.html?$/i.test(out)) {
    if (formats.every((format) => format === 'html'))
      return { folder: dirname(resolve(out)), page: resolve(out) };
    const hint = 'Give --out a folder.';
    throw new InputError({ file: out, message: 'one file cannot hold these formats', hint });
  }
  const folder = out === undefined ? chooseDefaultFolder(dataset, runs) : resolve(out);
  if (existsSync(folder) && !statSync(folder).isDirectory()) {
    const hint = 'Give --out a folder, or a name that ends in .html.';
    throw new InputError({ file: folder, message: 'not a folder', hint });
  }
  return { folder, page: join(folder, 'report.html') };
}

/** Scores the results, and writes a report of them as HTML, Markdown, CSV, LaTeX or SVG. */
export async function writeReport(
  results: Results,
  options: ReportOptions = {},
): Promise<WrittenReport> {
  const { formats = ['html'], episodes = true, signal } = options;
  const { folder, page } = choosePaths(results, options);
  // These modules load the plotting library, which no other command should have to wait for.
  const [{ gatherContents }, { renderSvg }, { renderHtml }] = await Promise.all([
    import('./contents.js'),
    import('./formats/svg.js'),
    import('./html/document.js'),
  ]);
  const contents = gatherContents(results, options);
  const renderers = {
    md: () => renderMarkdown(contents, formats.includes('svg')),
    csv: () => renderCsv(contents),
    latex: () => renderLatex(contents),
    svg: () => renderSvg(contents),
  };
  const texts: Record<string, string> = {};
  const files: { format: ReportFormat; path: string }[] = [];
  for (const format of union(formats).filter((name) => name !== 'html')) {
    for (const [name, text] of Object.entries(renderers[format]())) {
      texts[name] = text;
      files.push({ format, path: join(folder, name) });
    }
  }
  const outputs = new Outputs(folder, parse(page).name, options);
  if (formats.includes('html')) {
    outputs.check([basename(page), ...Object.keys(texts)]);
    await mkdir(folder, { recursive: true });
    // The page may be larger than the memory, so it is streamed to a draft before any file is saved.
    const draft = tempPathFor(page);
    try {
      const pieces = renderHtml(contents, { ...options, episodes });
      await pipeline(pieces, createWriteStream(draft, { highWaterMark: 1 << 20 }), { signal });
      outputs.write({ [basename(page)]: { draft }, ...texts });
    } finally {
      await rm(draft, { force: true });
    }
    files.unshift({ format: 'html', path: page });
  } else outputs.write(texts);
  return {
    folder,
    files: files.map((file) => ({ ...file, bytes: statSync(file.path).size })),
    provenance: contents.provenance,
    warnings: contents.warnings,
  };
}
