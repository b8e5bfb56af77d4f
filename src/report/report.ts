import { existsSync, statSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import { Outputs, type OutputOptions } from '../dataset/outputs.js';
import { InputError } from '../platform/errors.js';
import type { Results } from '../scoring/outcome.js';
import type { ContentOptions } from './contents.js';
import { defaultFolder, writeFiles } from './destination.js';
import type { ReportFormat } from './format-names.js';
import { csvFiles } from './formats/csv.js';
import { latexFiles } from './formats/latex.js';
import { markdownFiles } from './formats/markdown.js';

export interface ReportOptions extends ContentOptions, OutputOptions {
  /** A folder; or, for HTML alone, a name that ends in .html. By default a folder that git ignores. */
  out?: string;
  /** By default HTML alone. */
  formats?: readonly ReportFormat[];
  /** False leaves the trajectories out of the HTML. */
  episodes?: boolean;
  signal?: AbortSignal;
  /** Counts the episodes that are written. */
  onProgress?: (done: number, total: number) => void;
}

export interface WrittenReport {
  folder: string;
  files: { format: ReportFormat; path: string; bytes: number }[];
  provenance: string[];
  warnings: string[];
}

function placesOf({ runs }: Results, { out, formats = ['html'], dataset }: ReportOptions) {
  if (out !== undefined && /\.html?$/i.test(out)) {
    if (formats.every((format) => format === 'html'))
      return { folder: dirname(resolve(out)), page: resolve(out) };
    const hint = 'Give --out a folder.';
    throw new InputError({ file: out, message: 'one file cannot hold these formats', hint });
  }
  const folder = out === undefined ? defaultFolder(dataset, runs) : resolve(out);
  if (existsSync(folder) && !statSync(folder).isDirectory()) {
    const hint = 'Give --out a folder, or a name that ends in .html.';
    throw new InputError({ file: folder, message: 'not a folder', hint });
  }
  return { folder, page: join(folder, 'report.html') };
}

/** Scores the results, and writes them in each format. */
export async function writeReport(
  results: Results,
  options: ReportOptions = {},
): Promise<WrittenReport> {
  const { formats = ['html'], episodes = true, signal, onProgress } = options;
  const { folder, page } = placesOf(results, options);
  // These bring the plotting library, which no other use of the package should wait for.
  const [{ contentsOf }, { svgFiles }, { htmlOf }] = await Promise.all([
    import('./contents.js'),
    import('./formats/svg.js'),
    import('./html/document.js'),
  ]);
  const contents = contentsOf(results, options);
  const makers = {
    md: () => markdownFiles(contents, formats.includes('svg')),
    csv: () => csvFiles(contents),
    latex: () => latexFiles(contents),
    svg: () => svgFiles(contents),
  };
  const texts = [...new Set(formats)]
    .filter((format) => format !== 'html')
    .flatMap((format) =>
      Object.entries(makers[format]()).map(([name, text]) => ({
        format,
        name,
        path: join(folder, name),
        text,
      })),
    );
  const pages = formats.includes('html') ? [{ format: 'html' as const, path: page }] : [];
  const all = [...pages, ...texts];
  await writeFiles(
    new Outputs(folder, parse(page).name, options),
    Object.fromEntries(texts.map(({ name, text }) => [name, text])),
    pages.length ? { path: page, pieces: htmlOf(contents, episodes, onProgress) } : undefined,
    signal,
  );
  return {
    folder,
    files: all.map(({ format, path }) => ({ format, path, bytes: statSync(path).size })),
    provenance: contents.provenance,
    warnings: contents.warnings,
  };
}
