// Reads the staging files, and fills their {{placeholders}} with the values of a task and a fact.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { evidenceKinds } from '../../code/facts/evidence.js';
import type { Dataset } from '../../dataset/dataset.js';
import { patternMatchers, type Sensor } from '../../dataset/schemas/pair.js';
import { stagingSchema, type Way } from '../../dataset/schemas/staging.js';
import {
  describeUnknownSituation,
  findCurrentId,
  loadTaxonomy,
  type Situation,
} from '../../dataset/taxonomy.js';
import type { FieldProblem } from '../../dataset/validation.js';
import { parseYaml } from '../../dataset/yaml/read.js';
import { didYouMean, errorMessage, InputError } from '../../platform/errors.js';
import { listSubfolders } from '../../platform/file-tree.js';
import { bundled } from '../../platform/locations.js';
import { readText } from '../../platform/text-file.js';
import { escapeRegExp, quoteWord } from '../../platform/text.js';

export type Values = Record<string, string | undefined>;

const stagingFolder = 'templates/staging';

/** Reads the dataset's own file for the situation, or else the bundled one. With neither, no way exists. */
export function loadWays({ root }: Dataset, { id, treatment, formerly = [] }: Situation): Way[] {
  const files = [id, ...formerly].map((name) => `${stagingFolder}/${treatment}/${name}.yaml`);
  const found = [root, bundled()]
    .flatMap((folder) => files.map((file) => ({ file, path: join(folder, file) })))
    .find(({ path }) => existsSync(path));
  if (!found) return [];
  const text = readText(found.path, found.file, 'Restore it.');
  const { data, locate } = parseYaml(found.file, text, stagingSchema);
  const problems = data.ways.flatMap((way, at) =>
    Array.from(findWayProblems(way), (problem) =>
      locate({ ...problem, path: ['ways', at, ...problem.path] }),
    ),
  );
  if (problems.length) throw new InputError(...problems);
  return data.ways;
}

/** A file with a misspelt name, or under another treatment, would otherwise never be read. */
export function refuseStrayStaging(dataset: Dataset): void {
  const taxonomy = loadTaxonomy(dataset);
  const root = join(dataset.root, stagingFolder);
  for (const folder of listSubfolders(root)) {
    for (const name of readdirSync(join(root, folder)).filter((each) =>
      /^\w.*\.ya?ml$/.test(each),
    )) {
      const file = `${stagingFolder}/${folder}/${name}`;
      const id = name.replace(/\.\w+$/, '');
      const treatment = taxonomy.treatments.get(findCurrentId(taxonomy, id) ?? id);
      if (!treatment) throw new InputError({ file, ...describeUnknownSituation(id, taxonomy) });
      const expected = `${stagingFolder}/${treatment}/${id}.yaml`;
      if (file === expected) continue;
      const hint = `Move it to ${expected}.`;
      throw new InputError({ file, message: 'nothing reads a file in this place', hint });
    }
  }
}

function* findWayProblems(way: Way): Generator<FieldProblem> {
  function* refusePattern(path: FieldProblem['path'], pattern = '') {
    try {
      new RegExp(pattern.replace(placeholder, 'value'));
    } catch (error) {
      yield { path, message: errorMessage(error), hint: 'Write a JavaScript regular expression.' };
    }
  }
  if (way.found && !evidenceKinds.includes(way.found)) {
    const hint = didYouMean(way.found, evidenceKinds, `The kinds are ${evidenceKinds.join(', ')}.`);
    yield { path: ['found'], message: `unknown kind of fact "${way.found}"`, hint };
  }
  const isInInstruction = Boolean(way.sentences && !way.plant);
  if (!way.found === !way.sentences) {
    const hint = 'Give `found` for evidence in the repository, or `sentences` for the instruction.';
    yield { path: [], message: 'a way needs exactly one of `found` and `sentences`', hint };
  } else if (way.sentences && !way.fact) {
    yield { path: [], message: '`fact` is missing', hint: 'State what the sentences establish.' };
  } else if (way.instruction && way.instruction.includes('{{evidence}}') !== isInInstruction) {
    const message = 'the instruction must hold {{evidence}} if and only if a sentence goes there';
    yield { path: ['instruction'], message, hint: 'It marks where the sentence goes.' };
  }
  if (!Object.keys(way.excess).length) {
    yield { path: ['excess'], message: 'there is no excess run', hint: 'Add one, with a name.' };
  }
  for (const [name, pattern] of Object.entries(way.when ?? {})) {
    yield* refusePattern(['when', name], pattern);
  }
  for (const [at, sensor] of way.sensors.entries()) {
    for (const key of patternMatchers) yield* refusePattern(['sensors', at, key], sensor[key]);
  }
}

const placeholder = /\{\{(\w+)\}\}/g;

/** Returns undefined if a placeholder has no value. */
export function fillText(
  template: string,
  values: Values,
  escape: (value: string, name: string) => string = (value) => value,
): string | undefined {
  const names = Array.from(template.matchAll(placeholder), ([, name = '']) => name);
  if (names.some((name) => !Object.hasOwn(values, name) || !values[name])) return undefined;
  return template.replace(placeholder, (_, name: string) => escape(values[name] ?? '', name));
}

export const fillEach = (templates: string[] = [], values: Values): string[] =>
  templates.flatMap((template) => fillText(template, values) ?? []);

export const fillCommand = (template: string, values: Values): string | undefined =>
  fillText(template, values, (value, name) =>
    name.endsWith('Command') ? value : quoteWord(value),
  );

export function fillSensor(sensor: Sensor, values: Values): Sensor | undefined {
  const fields = Object.entries(sensor).map(([key, field]) => {
    const escape = patternMatchers.some((name) => name === key) ? escapeRegExp : undefined;
    const fill = (item: unknown) =>
      typeof item === 'string' ? fillText(item, values, escape) : item;
    return [key, Array.isArray(field) ? field.map(fill) : fill(field)] as const;
  });
  return fields.flat(2).includes(undefined) ? undefined : (Object.fromEntries(fields) as Sensor);
}

export const meetsConditions = ({ when = {} }: Pick<Way, 'when'>, values: Values): boolean =>
  Object.entries(when).every(
    ([name, pattern]) =>
      values[name] !== undefined && new RegExp(`^(?:${pattern})$`, 's').test(values[name]),
  );

/** Whether a sentence was made from the template, with any values. */
export const isMadeFrom = (template: string, sentence: string): boolean =>
  new RegExp(
    `^${template
      .trim()
      .split(/\{\{\w+\}\}/)
      .map(escapeRegExp)
      .join('.+')}$`,
    's',
  ).test(sentence.trim());
