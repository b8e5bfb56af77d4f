// Shorthands from which the schemas are built. Descriptions serve twice: in the manual's field
// reference, and as the hint of an error about that field.
import { Type } from '@sinclair/typebox';
import type { ObjectOptions, SchemaOptions, TProperties, TSchema } from '@sinclair/typebox';
import { sandboxNamePattern } from '../vocabulary.js';

/** An object in a file that people write. It refuses unknown fields, which are usually misspelt. */
export const Fields = <T extends TProperties>(properties: T, options?: ObjectOptions) =>
  Type.Object(properties, { additionalProperties: false, ...options });

/** Makes several fields optional. Spread the result among the fields of an object. */
export const Optional = <T extends TProperties>(properties: T) =>
  Type.Partial(Type.Object(properties)).properties;

/** A whole file that refuses unknown fields. */
export const StrictFile = <T extends TProperties>(title: string, properties: T) =>
  Fields(properties, { title });

/** A whole file that only the toolkit writes. A later release may add fields to it. */
export const LenientFile = <T extends TProperties>(title: string, properties: T) =>
  Type.Object(properties, { title });

/** An object with a description, within a lenient file. */
export const Described = <T extends TProperties>(description: string, properties: T) =>
  Type.Object(properties, { description });

/** An object within a strict file, all of whose fields are optional. */
export const Section = <T extends TProperties>(description: string, properties: T) =>
  Fields(Optional(properties), { description });

export const AnyOf = <T extends TSchema[]>(description: string, choices: [...T]) =>
  Type.Union(choices, { description });

export const Matching = (pattern: string, description: string) =>
  Type.String({ pattern, description });

/** A string that is not blank. */
export const Text = (description: string) => Matching('\\S', description);

export const Flag = (description: string) => Type.Boolean({ description });

export const Integer = (description: string, range?: SchemaOptions) =>
  Type.Integer({ ...range, description });

export const List = <T extends TSchema>(item: T, description?: string, size?: SchemaOptions) =>
  Type.Array(item, { ...size, description });

export const OneOf = <const T extends string>(values: readonly T[], description?: string) =>
  Type.Unsafe<T>({
    type: 'string',
    enum: values,
    description: [description, `One of ${values.join(', ')}.`].join(' ').trim(),
  });

/** An object whose keys are names that the user chooses. */
export const ByName = <T extends TSchema>(value: T, description: string) =>
  Type.Unsafe<Record<string, T['static']>>({
    type: 'object',
    additionalProperties: value,
    description,
  });

export const Strings = (description?: string) => List(Type.String(), description);

export const Nullable = <T extends TSchema>(value: T, description?: string) =>
  Type.Union([value, Type.Null()], { description });

export const Glob = Type.String({
  minLength: 1,
  maxLength: 300,
  description: 'A glob relative to the repository, such as test/**.',
});

export const Globs = (description: string) => List(Glob, description, { maxItems: 200 });

export const ContentHash = (description: string) => Matching('^[0-9a-f]{64}$', description);

export const SandboxName = Matching(
  sandboxNamePattern.source,
  "docker, bwrap, host, or the name of a library user's own backend.",
);

export const CommitId = (description: string) => Matching('^[0-9a-fA-F]{7,64}$', description);

export const Day = (description: string) => Matching('^\\d{4}-\\d\\d-\\d\\d$', description);

export const PersonOrModel = (description?: string) => OneOf(['person', 'model'], description);

export const Format = Type.Literal(1, {
  description: "The version of this file's format, which is 1.",
});
