// Facts that a project states in words: who reviews it, and where a file comes from or how long it lives.
import { posix } from 'node:path';
import { isUnder } from '../../../platform/paths.js';
import type { Project } from '../../project.js';
import { isDocument } from '../../prose.js';
import { deleteFiles, erase, rewriteLines, toWrappedPattern } from '../erase.js';
import {
  findLines,
  findMentions,
  groupByNamedPath,
  isTestCode,
  listTexts,
  type FactPlace,
} from '../fact.js';
import { isAside, isStating, type Candidate, type Finder, type Removal } from '../finder.js';
import { generatedFiles } from '../kinds/generated-files.js';
import { reviews } from '../kinds/reviews.js';

/** Puts the opposite in the place of the first sentence. The search for leftovers erases the rest. */
function reverse(project: Project, [first]: FactPlace[], sentence: string): Removal[] {
  if (!first) return [];
  const words = first.quote.replace(/^(#+|\/\/+|\/?\*+|<!--|[-*]) *| *(\*\/|-->)$/g, '');
  const texts = rewriteLines(project, [first], (text) =>
    text.replace(toWrappedPattern(words), () => sentence),
  );
  const quote = words.split(' ').slice(0, 12).join(' ');
  return [
    { texts, plus: [{ path: first.path, quote }], minus: [{ path: first.path, quote: sentence }] },
  ];
}

export const reviewFinder: Finder = {
  kind: 'review',
  situation: 'human-review',
  async find(project) {
    const facts = await reviews.find(project);
    const all = facts.flatMap(({ places }) => places);
    const ownerFiles = all.filter(({ isWholeFile }) => isWholeFile).map(({ path }) => path);
    const promises = all.filter(
      ({ path, quote, role }) =>
        role === 'mention' &&
        /^(\.github\/|docs\/)?(\w+\/)?(contributing|readme|governance|maintain)/i.test(path) &&
        /\b(all|every|each) (\w+ ){0,2}(pull request|PR|change|patch|contribution|submission)|\b(pull requests|PRs) (are|will|must|need|require)/i.test(
          quote,
        ),
    );
    const owners = facts
      .filter(({ subject }) => /^owners of \/?\*+$/.test(subject))
      .flatMap(({ places }) => places);
    if (!owners.length && !promises.length) return [];
    const mentions = all.filter(({ role }) => role === 'mention');
    const rules = all.filter(
      ({ path, role }) => role === 'mechanism' && !ownerFiles.includes(path),
    );
    const turnOff = (line: string) => line.replace(/\b[1-9]\d*\b/, '0').replace('true', 'false');
    return [
      {
        subject: 'changes',
        fact:
          promises.length || rules.length
            ? 'A maintainer reviews each change.'
            : 'Each change goes to a code owner for review.',
        places: [...owners, ...rules, ...mentions],
        remove: () => [
          {
            texts: new Map([
              ...erase(project, mentions),
              ...rewriteLines(project, rules, turnOff),
              ...deleteFiles(ownerFiles),
            ]),
          },
        ],
      },
    ];
  },
};

export const generatedFinder: Finder = {
  kind: 'generated-file',
  situation: 'reconstructible-artifacts',
  find: async (project) =>
    (await generatedFiles.find(project)).flatMap(({ subject: path, sentence, places }) => {
      const header = places.filter(
        (place) => place.path === path && isStating(place) && place.line <= 6,
      );
      // The file can be made again only if the project holds its generator, or the command that runs it.
      const named = header[0]?.quote.match(/[\w./-]*\w\.\w+|[\w.-]+\/[\w./-]*\w/g) ?? [];
      const generator =
        [...project.tracked].find(
          (each) =>
            each !== path &&
            named.some((name) => `/${each}`.endsWith(`/${name.replace(/^\.\//, '')}`)),
        ) ?? places.find((place) => !isStating(place) && place.path !== path)?.path;
      if (!header.length || !generator || !project.tracked.has(path)) return [];
      // A generator that downloads its input may not give the same file again.
      if (
        /\burlopen\(|\b(requests|httpx?)\.[Gg]et\(|\bfetch\(|\b(curl|wget) /.test(
          project.texts.get(generator) ?? '',
        )
      )
        return [];
      const reversal = 'This file holds manual corrections that exist nowhere else.';
      return {
        subject: path,
        fact: sentence,
        places,
        covers: [{ path }],
        values: { path, generator },
        // Git would restore a tracked file in E− too.
        remove: () =>
          reverse(project, header, reversal).map((removal) => ({
            ...removal,
            untracked: { both: [path] },
          })),
      };
    }),
};

/** Makes a finder for the sentences that say something of a file which they name. */
function findStatements(
  kind: string,
  situation: string,
  {
    claim,
    paths,
    fact,
    reversal,
  }: { claim: RegExp; paths: RegExp } & Record<'fact' | 'reversal', (path: string) => string>,
): Finder {
  const find = (project: Project) =>
    [...groupByNamedPath(project, findMentions(project, claim).filter(isStating))]
      .filter(([path]) => paths.test(path) && !isTestCode(path) && !isAside(path))
      .map(([path, places]) => ({
        subject: path,
        fact: fact(path),
        places,
        covers: [{ path }],
        values: { path },
        remove: () => reverse(project, places, reversal(posix.basename(path))),
      }));
  return { kind, situation, find };
}

export const shortLivedFinder = findStatements('short-lived-code', 'one-off-or-short-lived-work', {
  claim:
    /\b((one-(off|time)|throwaway) (\w+ )?(script|migration)|(deleted|removed|thrown away) after (its|the|one) run)\b/i,
  paths: /\.(py|go|sh|[cm]?[jt]s)$/,
  fact: (path) => `${path} is used once and then thrown away.`,
  reversal: (name) => `${name} runs unattended every night, on fresh data.`,
});

export const soleWriterFinder = findStatements('sole-writer', 'producer-controlled-formats', {
  claim:
    /\b((only|sole) (writer|producer) of|(is|are) (only (ever )?(written|produced)|(written|produced) (only|solely)) by)\b/i,
  paths: /\.(jsonl?|ndjson|[ct]sv|ya?ml|toml|xml|txt|log)$/,
  fact: (path) => `Only this project's code writes ${path}.`,
  reversal: (name) => `Operators also edit ${name} by hand.`,
});

const cleared = /\b([Vv]erified|[Pp]assed|[Vv]alidated)\b/;

export const recordFinder: Finder = {
  kind: 'validation-record',
  situation: 'prior-validation-record',
  find(project) {
    const records = /(^|\/)(audits?|validation|verification)[^/]*(\/[^/]+)?$/i;
    return listTexts(project, records).flatMap(([path]): Candidate[] => {
      const lines = findLines(project, records, cleared, 'mention').filter(
        (place) =>
          place.path === path &&
          /^([-*] |\|)/.test(place.quote) &&
          !/\b(not|never)\b/i.test(place.quote),
      );
      const items = [...groupByNamedPath(project, lines)].filter(([item]) => !isUnder(item, path));
      if (!isDocument(path) || items.length < 2) return [];
      const places = items.flatMap(([, own]) => own);
      return [
        {
          subject: path,
          fact: `${path} records that ${items.length} files passed an earlier check.`,
          places,
          covers: [path, ...items.map(([item]) => item)].map((each) => ({ path: each })),
          values: { path },
          remove: () => [
            {
              texts: rewriteLines(project, places, (line) =>
                line.replace(new RegExp(`${cleared.source}[^|]*?(?= *\\||$)`), 'not examined'),
              ),
            },
          ],
        },
      ];
    });
  },
};
