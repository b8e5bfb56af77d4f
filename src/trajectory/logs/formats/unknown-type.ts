import { asString } from '../../../platform/json-lines.js';

/** The reason for skipping a record that a reader does not know. */
export const unknownType = (type: unknown) => `unknown record type "${asString(type) ?? ''}"`;
