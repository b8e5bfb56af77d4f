// Generated files: their headers, the sentences that call them generated, and the commands that make them.
import { escapeRegExp } from '../../../platform/text.js';
import {
  findLines,
  findMentions,
  groupByNamedPath,
  listPathFacts,
  listTexts,
  type FactKind,
  type FactPlace,
} from '../fact.js';

const header =
  /@generated|(\b(auto-?|code |automatically |is |was )|^\W*)generated (by|from|with|automatically|file|code)\b|\bDO NOT EDIT\b|\bauto-?generated\b/i;

const claim =
  /\b((is|are|be|gets?) (\w+ )?((re|auto-?)?generated|rebuilt|recreated|(derived|built|made|produced) (by|from|again))|generated (by|from|files?)|regenerates?|(rebuilds|recreates|generates) `?[\w.]+[./]\w*|output of)\b/i;

const buildFiles = /(^|\/)(Makefile|[Jj]ustfile|package\.json|Taskfile\.ya?ml|[^/]*\.(mk|sh|go))$/;

export const generatedFiles: FactKind = {
  id: 'generated-file',
  situation: 'reconstructible-artifacts',
  find(project) {
    const headers = listTexts(project).flatMap(([path, text]): [string, FactPlace[]][] => {
      const lines = text.slice(0, 1000).split('\n', 6);
      const line =
        lines.findIndex(
          (each) => header.test(each) && !/\b(not|once|originally) generated/i.test(each),
        ) + 1;
      const quote = lines[line - 1]?.trim();
      return quote && !/lock|\.sum$/.test(path)
        ? [[path, [{ path, line, endLine: line, quote, role: 'mention' }]]]
        : [];
    });
    const attributes = findLines(
      project,
      /^\.gitattributes$/,
      /^\/?(?<value>\S+?)(?:\/\*+)? .*linguist-generated(?!=false)/,
      'mention',
    );
    const facts = listPathFacts(
      (path) => `${path} is generated, and can be made again.`,
      headers,
      attributes.map(({ value = '', ...place }): [string, FactPlace[]] => [value, [place]]),
      groupByNamedPath(project, findMentions(project, claim)),
    );
    // The generator stays in E−, where the task may need it, so it is no more than related.
    const commands = findLines(
      project,
      buildFiles,
      /go:generate|^[\w./%-]+:|\s(>|-o|--out\S*)[ =]?\S/,
      'related',
    );
    return facts.map((fact) => {
      const name = new RegExp(
        `(?<![\\w-])${escapeRegExp(fact.subject.replace(/.*\//, ''))}(?![\\w-])`,
      );
      const generators = commands.filter(
        ({ path, quote }) =>
          name.test(quote) && (!path.endsWith('.go') || quote.includes('go:generate')),
      );
      return { ...fact, places: [...fact.places, ...generators] };
    });
  },
};
