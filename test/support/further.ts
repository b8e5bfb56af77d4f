import { stringify } from 'yaml';
import { diff, source } from './datasets.js';

export const fact = 'The pipeline runs every test.';

const describeVariant = (kind, fields) => stringify({ kind, from: 'minus', ...fields });

/** The changes that give the sample pair three further variants: told, noted and before. */
export const furtherFiles = {
  'variants/told/variant.yaml': describeVariant('moved', { says: fact }),
  'variants/noted/variant.yaml': describeVariant('dispersed', {
    says: 'The pipeline runs what the notes list.',
    places: [{ path: 'NOTES.txt', quote: 'every test' }],
  }),
  'variants/noted/fixture.patch': diff(source, { 'NOTES.txt': 'The list: every test\n' }),
  'variants/before/variant.yaml': describeVariant('earlier', {
    says: fact,
    first_request: 'List the files.',
  }),
};
