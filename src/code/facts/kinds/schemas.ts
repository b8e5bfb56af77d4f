// Constraints on a field, in SQL, JSON Schema, struct tags and the usual validation libraries.
import { isTest } from '../../../dataset/path-kinds.js';
import { groupBy } from '../../../platform/collections.js';
import { findLines, type FactKind, type FactPlace } from '../fact.js';

const constraints = {
  'is never missing':
    /\bNOT NULL\b|nullable=False|\bnull=False|required=True|\.required\(|(validate|binding):"[^"]*required|@NotNull|allowNull: false/,
  'has a lower bound':
    /\bCHECK\b.*(>|BETWEEN)|\b(exclusiveM|m)in(imum|Length|Items)["']?:|\bmin(:"|=\d)|\b(g[et]e?|min_(length|value))=-?\d|\.(min|positive|nonnegative|nonempty)\(|\bPositive(Int|Float)|@(Min|Positive)\b/,
  'has an upper bound':
    /\bCHECK\b.*(<|BETWEEN)|\b(exclusiveM|m)ax(imum|Length|Items)["']?:|\bmax(:"|=\d)|\b(l[et]e?|max_(length|value))=-?\d|\.max\(|@Max\b/,
  'is unique': /\bUNIQUE\b|unique=True|unique: true/,
  'has one of a few values': /\bCHECK\b.*\bIN\b|\benum["']?:|\.enum\(|\boneof=|\bchoices=/,
};

const schemaFiles = /\.(sql|json|ya?ml|py|go|[cm]?[jt]s|java|rb|prisma)$/;

/** The field is the line's first name, or in JSON and YAML the key under which the constraint stands. */
function findField(text: string, { line, quote }: FactPlace): string | undefined {
  const readName = (source = '') =>
    /\bCHECK *\( *(\w+)/.exec(source)?.[1] ?? /[A-Za-z_]\w*/.exec(source)?.[0];
  if (!/^["']?(exclusiveM|m(in|ax)[iLI]|enum\b)/.test(quote)) return readName(quote);
  const lines = text.split('\n', line);
  const depth = lines.at(-1)?.search(/\S/) ?? 0;
  return readName(lines.findLast((above) => above.trim() && above.search(/\S/) < depth));
}

export const schemas: FactKind = {
  id: 'schema',
  situation: 'static-or-schema-guarantees',
  repeatsInFile: true,
  find: (project) =>
    Object.entries(constraints).flatMap(([rule, pattern]) => {
      const places = findLines(project, schemaFiles, pattern, 'mechanism').filter(
        ({ path, quote }) => !isTest(path) && !/\b(Math|np|numpy)\.m/.test(quote),
      );
      const byField = groupBy(places, (place) =>
        findField(project.texts.get(place.path) ?? '', place)
          ?.toLowerCase()
          .replaceAll('_', ''),
      );
      byField.delete(undefined);
      return [...byField].map(([field = '', found]) => ({
        subject: `${field} ${rule}`,
        sentence: `A schema ensures that ${field} ${rule}.`,
        places: found,
      }));
    }),
};
