// Shorthands from which the schemas are built. Descriptions serve twice: in the manual's field
// reference, and as the hint of an error about that field.
import { Type, type ObjectOptions, type TProperties, type TSchema } from '@sinclair/typebox';
import { sandboxNamePattern } from '../vocabulary.js';

/** An object in a file that people write. It refuses unknown fields, which are usually misspelt. */
export const Fields = <T extends TProperties>(properties: T, options?: ObjectOptions) =>
  Type.Object(properties, { additionalProperties: false, ...options });

/** A string that is not blank. */
export const Text = (description: string) => Type.String({ pattern: '\\S', description });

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

export const Strings = (description?: string) => Type.Array(Type.String(), { description });

export const Nullable = <T extends TSchema>(value: T, description?: string) =>
  Type.Union([value, Type.Null()], { description });

export const Glob = Type.String({
  minLength: 1,
  maxLength: 300,
  description: 'A glob relative to the repository, such as test/**.',
});

export const Globs = (description: string) => Type.Array(Glob, { maxItems: 200, description });

export const ContentHash = (description: string) =>
  Type.String({ pattern: '^[0-9a-f]{64}$', description });

export const SandboxName = Type.String({
  pattern: sandboxNamePattern.source,
  description: "docker, bwrap, host, or the name of a library user's own backend.",
});

export const CommitId = (description: string) =>
  Type.String({ pattern: '^[0-9a-fA-F]{7,64}$', description });

export const Day = (description: string) =>
  Type.String({ pattern: '^\\d{4}-\\d\\d-\\d\\d$', description });

export const PersonOrModel = (description?: string) => OneOf(['person', 'model'], description);

export const Format = Type.Literal(1, {
  description: "The version of this file's format, which is 1.",
});
