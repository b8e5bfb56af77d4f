// Reads the templates of prompts, which a dataset may replace with its own.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { bundled, isWithin } from '../platform/locations.js';
import { readText } from '../platform/text-file.js';
import { lineAt } from '../platform/text.js';

const placeholder = /\{\{(\w+)\}\}/g;

function findPromptFile({ root }: Dataset, file: string): string {
  const own = join(root, file);
  if (!existsSync(own)) return bundled(file);
  if (isWithin(root, realpathSync(own))) return own;
  // Through a link, a dataset could have any of the user's files sent to its endpoint.
  const hint = 'Put a copy of the file in its place.';
  throw new InputError({ file, message: 'this link leads out of the dataset', hint });
}

/** Reads the dataset's templates/prompts/<name> or the bundled one. The result fills in its fields. */
export function loadPrompt<const Field extends string>(
  dataset: Dataset,
  name: string,
  fields: readonly Field[],
): (values: Record<Field, string>) => string {
  const file = `templates/prompts/${name}`;
  const path = findPromptFile(dataset, file);
  const text = readText(path, file, 'Remove it to use the bundled prompt.');
  for (const { 0: whole, 1: field = '', index } of text.matchAll(placeholder)) {
    if (fields.includes(field as Field)) continue;
    throw new InputError({
      file,
      line: lineAt(text, index),
      message: `unknown placeholder ${whole}`,
      hint: didYouMean(field, fields, `This prompt takes ${fields.join(', ')}.`),
    });
  }
  return (values) => text.replace(placeholder, (_, field: Field) => values[field]).trim();
}
