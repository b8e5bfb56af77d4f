// The reference of the fields that users edit, from the descriptions in the JSON Schemas.
import { code, page, prose, table } from './markdown.js';

const files = {
  paranoia: 'paranoia.yaml',
  repo: 'repo.yaml',
  pair: 'pair.md',
  card: 'card.md',
  reply: 'reply.md',
  review: 'A review',
  situation: 'A situation',
  mining: 'mining/settings.yaml',
};

/** Yields each field below a schema as `[path, field]`, such as `agents.NAME.model`. */
function* listFields(schema, prefix = '') {
  for (const branch of [schema, ...(schema.anyOf ?? [])]) {
    for (const [name, field] of Object.entries(branch.properties ?? {})) {
      yield [prefix + name, field];
      yield* listFields(field, `${prefix}${name}.`);
    }
    if (branch.items) yield* listFields(branch.items, prefix.replace(/\.$/, '[].'));
    const named = [branch.additionalProperties, ...Object.values(branch.patternProperties ?? {})];
    for (const entry of named.filter(Boolean)) yield* listFields(entry, `${prefix}NAME.`);
  }
}

function describeFile([name, title], schemas) {
  const fields = [...listFields(schemas[`${name}.schema.json`])];
  // The alternatives of a union may repeat a field.
  const rows = new Map(
    fields.map(([path, { description }]) => [path + description, [code(path), prose(description)]]),
  );
  return [`## ${title}`, ...table(['field', 'meaning'], [...rows.values()])];
}

export const formatFieldsPage = (schemas) =>
  page([
    '# Field reference',
    '`npm run reference` generates this page. In a Markdown file, the fields stand in the front matter.\n' +
      "[A pair's files](../pairs.md) says how the files fit together.",
    ...Object.entries(files).flatMap((file) => describeFile(file, schemas)),
  ]);
