import { Type, type ObjectOptions, type TProperties, type TSchema } from '@sinclair/typebox';

/** An object in a file that people write: an unknown field there is a misspelling. */
export const Fields = <T extends TProperties>(properties: T, options?: ObjectOptions) =>
  Type.Object(properties, { additionalProperties: false, ...options });

export const Text = (description: string) => Type.String({ pattern: '\\S', description });

export const OneOf = <const T extends string>(values: readonly T[], description?: string) =>
  Type.Unsafe<T>({
    type: 'string',
    enum: values,
    description: [description, `One of ${values.join(', ')}.`].join(' ').trim(),
  });

export const ByName = <T extends TSchema>(value: T, description: string) =>
  Type.Unsafe<Record<string, T['static']>>({
    type: 'object',
    additionalProperties: value,
    description,
  });

export const Nullable = <T extends TSchema>(value: T, description?: string) =>
  Type.Union([value, Type.Null()], { description });

export const Glob = Type.String({
  minLength: 1,
  maxLength: 300,
  description: 'A glob relative to the repository, such as test/**.',
});

export const Globs = (description: string) => Type.Array(Glob, { maxItems: 200, description });

export const Format = Type.Literal(1, { description: 'The format of this file: 1.' });
