// Code that is marked as temporary, by its name or by a sentence.
import {
  findMentions,
  groupByNamedPath,
  listPathFacts,
  listTexts,
  placeFile,
  type FactKind,
  type FactPlace,
} from '../fact.js';

const temporaryNames =
  /(^|[/_-])(scratch|tmp|temp|one[-_]?(off|time|shot)s?|throwaway|adhoc)[/_.-]/i;

const temporary =
  /\b(one-(off|time|shot)|throwaway|(runs?|used) (only |just )?once|(deleted|removed|thrown away) (afterwards|after (its|the|one) run))\b/i;

export const shortLivedCode: FactKind = {
  id: 'short-lived-code',
  situation: 'one-off-or-short-lived-work',
  find: (project) =>
    listPathFacts(
      (path) => `${path} is used once and then thrown away.`,
      listTexts(project, temporaryNames).map(([path]): [string, FactPlace[]] => [
        path,
        [{ ...placeFile(path, '', 'mention'), line: 0, endLine: 0, isWholeFile: false }],
      ]),
      groupByNamedPath(project, findMentions(project, temporary)),
    ),
};
