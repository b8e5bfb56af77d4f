// Validates data against a JSON Schema, and words each failure for the person who wrote the file.
import type { Static, TSchema } from '@sinclair/typebox';
import { Ajv, type ErrorObject } from 'ajv';
import { didYouMean, findNearest } from '../platform/errors.js';
import { clip } from '../platform/text.js';

export type FieldPath = (string | number)[];

export interface FieldProblem {
  path: FieldPath;
  message: string;
  hint?: string;
}

/** The parts of a JSON Schema that the messages and the YAML reader look at. */
export interface SchemaNode {
  type?: string;
  description?: string;
  properties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode | boolean;
  items?: SchemaNode;
  anyOf?: SchemaNode[];
  pattern?: string;
  enum?: unknown[];
  const?: unknown;
}

/** Lists the schemas that a value may fit, with each union replaced by its branches. */
export const expandUnions = (schemas: (SchemaNode | boolean | undefined)[]): SchemaNode[] =>
  schemas.flatMap((schema) => (typeof schema === 'object' ? (schema.anyOf ?? [schema]) : []));

export const listItemSchemas = (lists: SchemaNode[]): SchemaNode[] =>
  expandUnions(lists.map(({ items }) => items));

export const listFieldSchemas = (maps: SchemaNode[], name: string): SchemaNode[] =>
  expandUnions(maps.map((map) => map.properties?.[name] ?? map.additionalProperties));

const ajv = new Ajv({
  allErrors: true,
  verbose: true,
  strict: false,
  meta: false,
  validateSchema: false,
  code: { optimize: false },
});

const parseErrorPath = (error: ErrorObject): FieldPath =>
  error.instancePath
    .split('/')
    .slice(1)
    .map((key) => (/^\d+$/.test(key) ? Number(key) : key.replace(/~1/g, '/').replace(/~0/g, '~')));

/** Writes a path as in `evidence.plus[0].quote`. */
export const formatPath = (path: FieldPath): string =>
  path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .replace(/^\./, '');

const isNearly = (given: unknown, wanted: unknown): boolean =>
  findNearest(String(given), [String(wanted)]) !== undefined ||
  String(wanted).startsWith(String(given));

/** Ajv reports errors for every branch of a union. This keeps those of the likeliest branch. */
function narrowUnions(errors: ErrorObject[]): ErrorObject[] {
  let kept = errors;
  for (const union of errors.filter(({ keyword }) => keyword === 'anyOf')) {
    const isInUnion = (error: ErrorObject, branch = '') =>
      error.schemaPath.startsWith(`${union.schemaPath}/${branch}`) &&
      `${error.instancePath}/`.startsWith(`${union.instancePath}/`);
    // A wrong type or a wrong constant shows that the author meant another branch.
    const cost = (error: ErrorObject) => {
      if (error.keyword === 'type' && error.instancePath === union.instancePath) return 100;
      if (error.keyword !== 'const') return 1;
      return isNearly(error.data, error.schema) ? 5 : 50;
    };
    const total = (branch: ErrorObject[]) => branch.reduce((sum, error) => sum + cost(error), 0);
    const [best = []] = (union.schema as SchemaNode[])
      .map((_, at) => kept.filter((error) => isInUnion(error, `${at}/`)))
      .sort((a, b) => total(a) - total(b));
    kept = kept.filter((error) => error !== union && (!isInUnion(error) || best.includes(error)));
  }
  return kept;
}

const typeNames: Record<string, string> = {
  string: 'text',
  array: 'a list',
  object: 'a set of `key: value` fields',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

function describeWantedType({ params, data, parentSchema }: ErrorObject): string | undefined {
  if (params.type === 'string' && typeof data === 'object') {
    return 'Put quotes round text that holds ": " or starts with a bracket or "#".';
  }
  if (params.type === 'array')
    return 'Write each item on its own line after "- ", or the list as [a, b].';
  return (parentSchema as SchemaNode).description;
}

function toFieldProblem(error: ErrorObject, subject: string): FieldProblem {
  const params = error.params as Record<string, string>;
  // Ajv reports a missing or unknown field at the path of its parent.
  const key = params.missingProperty ?? params.additionalProperty;
  const path = [...parseErrorPath(error), ...(key === undefined ? [] : [key])];
  const name = formatPath(path) || subject;
  const schema = error.parentSchema as SchemaNode;
  const given = clip(JSON.stringify(error.data), 60);
  switch (error.keyword) {
    case 'required': {
      const hint = `Add it. ${schema.properties?.[key ?? '']?.description ?? ''}`.trim();
      return { path, message: `${name} is missing`, hint };
    }
    case 'additionalProperties': {
      const known = Object.keys(schema.properties ?? {});
      const hint = didYouMean(key ?? '', known, `The fields here are ${known.join(', ')}.`);
      return { path, message: `unknown field "${formatPath(path)}"`, hint };
    }
    case 'enum':
    case 'const': {
      const allowed = [error.schema].flat().map(String);
      const choices = schema.description ?? `It takes ${allowed.join(', ')}.`;
      const hint = allowed.includes(String(error.data))
        ? 'Write it without quotes.'
        : didYouMean(String(error.data), allowed, choices);
      return { path, message: `${name} cannot be ${given}`, hint };
    }
    case 'type': {
      const wanted = params.type ?? '';
      const message = `${name} must be ${typeNames[wanted] ?? wanted}, not ${given}`;
      return { path, message, hint: describeWantedType(error) };
    }
    case 'pattern':
      return { path, message: `${name} cannot be ${given}`, hint: schema.description };
    default:
      return { path, message: `${name} ${error.message ?? 'is wrong'}`, hint: schema.description };
  }
}

/** Whether a missing field is only misspelt, so that the error about the unknown field covers it. */
function isMisspelt(missing: ErrorObject, errors: ErrorObject[]): boolean {
  if (missing.keyword !== 'required') return false;
  return errors.some(({ keyword, instancePath, params, parentSchema }) => {
    if (keyword !== 'additionalProperties' || instancePath !== missing.instancePath) return false;
    const known = Object.keys((parentSchema as SchemaNode).properties ?? {});
    return findNearest(String(params.additionalProperty), known) === missing.params.missingProperty;
  });
}

export const fitsSchema = <S extends TSchema>(schema: S, value: unknown): value is Static<S> =>
  ajv.validate(schema, value);

/** Lists what is wrong with `value`. Messages call the value as a whole `subject`. */
export function findSchemaProblems(schema: TSchema, value: unknown, subject = 'the file') {
  const validate = ajv.compile(schema);
  if (validate(value)) return [];
  const errors = narrowUnions(validate.errors ?? []);
  return errors
    .filter((error) => !isMisspelt(error, errors))
    .map((error) => toFieldProblem(error, subject));
}
