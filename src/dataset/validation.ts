import type { TSchema } from '@sinclair/typebox';
import { Ajv, type ErrorObject } from 'ajv';
import { didYouMean } from '../platform/errors.js';
import { clip } from '../platform/text.js';

export type FieldPath = (string | number)[];

export interface FieldProblem {
  path: FieldPath;
  message: string;
  hint?: string;
}

/** The parts of a JSON Schema that the messages and the YAML reader look at. */
export interface Shape {
  type?: string;
  description?: string;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
  items?: Shape;
  anyOf?: Shape[];
  pattern?: string;
  enum?: unknown[];
  const?: unknown;
}

/** The shapes that a value may have, with each union replaced by its branches. */
export const branches = (shapes: (Shape | boolean | undefined)[]): Shape[] =>
  shapes.flatMap((shape) => (typeof shape === 'object' ? (shape.anyOf ?? [shape]) : []));

export const itemShapes = (lists: Shape[]): Shape[] => branches(lists.map(({ items }) => items));

export const fieldShapes = (maps: Shape[], name: string): Shape[] =>
  branches(maps.map((map) => map.properties?.[name] ?? map.additionalProperties));

const ajv = new Ajv({
  allErrors: true,
  verbose: true,
  strict: false,
  meta: false,
  validateSchema: false,
  code: { optimize: false },
});

const pathOf = (error: ErrorObject): FieldPath =>
  error.instancePath
    .split('/')
    .slice(1)
    .map((key) => (/^\d+$/.test(key) ? Number(key) : key.replace(/~1/g, '/').replace(/~0/g, '~')));

const nameOf = (path: FieldPath): string =>
  path.map((key, at) => (typeof key === 'number' ? `[${key}]` : at ? `.${key}` : key)).join('') ||
  'the file';

/** Of a union's branches, keeps the complaints of the one that the author most likely meant. */
function narrowUnions(errors: ErrorObject[]): ErrorObject[] {
  let kept = errors;
  for (const union of errors.filter(({ keyword }) => keyword === 'anyOf')) {
    const within = (error: ErrorObject, branch = '') =>
      error.schemaPath.startsWith(`${union.schemaPath}/${branch}`) &&
      `${error.instancePath}/`.startsWith(`${union.instancePath}/`);
    const cost = (error: ErrorObject) => {
      if (error.keyword === 'type' && error.instancePath === union.instancePath) return 100;
      if (error.keyword !== 'const') return 1;
      return nearlyEqual(error.data, error.schema) ? 5 : 50;
    };
    const total = (branch: ErrorObject[]) => branch.reduce((sum, error) => sum + cost(error), 0);
    const [best = []] = (union.schema as Shape[])
      .map((_, at) => kept.filter((error) => within(error, `${at}/`)))
      .sort((a, b) => total(a) - total(b));
    kept = kept.filter((error) => error !== union && (!within(error) || best.includes(error)));
  }
  return kept;
}

const nearlyEqual = (given: unknown, wanted: unknown): boolean =>
  didYouMean(String(given), [String(wanted)], '') !== '' ||
  String(wanted).startsWith(String(given));

const typeNames: Record<string, string> = {
  string: 'text',
  array: 'a list',
  object: 'a set of `key: value` fields',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

function explain(error: ErrorObject): FieldProblem {
  const path = pathOf(error);
  const name = nameOf(path);
  const shape = error.parentSchema as Shape;
  const params = error.params as Record<string, string>;
  const given = clip(JSON.stringify(error.data), 60);
  switch (error.keyword) {
    case 'required': {
      const key = params.missingProperty ?? '';
      const hint = shape.properties?.[key]?.description;
      return {
        path,
        message: `${nameOf([...path, key])} is missing`,
        hint: `Add it. ${hint ?? ''}`.trim(),
      };
    }
    case 'additionalProperties': {
      const key = params.additionalProperty ?? '';
      const known = Object.keys(shape.properties ?? {});
      return {
        path: [...path, key],
        message: `unknown field "${nameOf([...path, key])}"`,
        hint: didYouMean(key, known, `The fields here are ${known.join(', ')}.`),
      };
    }
    case 'enum':
    case 'const': {
      const allowed = [error.schema].flat().map(String);
      const wayOut = shape.description ?? `It takes ${allowed.join(', ')}.`;
      const hint = allowed.includes(String(error.data))
        ? 'Write it without quotes.'
        : didYouMean(String(error.data), allowed, wayOut);
      return { path, message: `${name} cannot be ${given}`, hint };
    }
    case 'type': {
      const wanted = params.type ?? '';
      const needsQuotes = wanted === 'string' && typeof error.data === 'object';
      const hint = needsQuotes
        ? 'Put quotes round text that holds ": " or starts with a bracket or "#".'
        : wanted === 'array'
          ? 'Write each item on its own line after "- ", or the list as [a, b].'
          : shape.description;
      return {
        path,
        message: `${name} must be ${typeNames[wanted] ?? wanted}, not ${given}`,
        hint,
      };
    }
    case 'pattern':
      return { path, message: `${name} cannot be ${given}`, hint: shape.description };
    default:
      return { path, message: `${name} ${error.message ?? 'is wrong'}`, hint: shape.description };
  }
}

/** What is wrong with `value`, in an author's words. Empty when it fits the schema. */
export function findSchemaProblems(schema: TSchema, value: unknown): FieldProblem[] {
  const validate = ajv.compile(schema);
  if (validate(value)) return [];
  const problems = narrowUnions(validate.errors ?? []).map(explain);
  // A misspelt field is one mistake, though it is both unknown and missing.
  const suggested = problems.flatMap(({ path, hint }) => {
    const meant = /^Did you mean "(.+?)"/.exec(hint ?? '')?.[1];
    return meant ? [`${nameOf([...path.slice(0, -1), meant])} is missing`] : [];
  });
  return problems.filter(({ message }) => !suggested.includes(message));
}
