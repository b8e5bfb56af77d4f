// CI that runs the tests or the linters. E− loses every pipeline, with its badges and mentions.
import { posix } from 'node:path';
import type { Project } from '../../project.js';
import { findHistoryLine, isDocument } from '../../prose.js';
import { deleteFiles, erase, type Passage } from '../erase.js';
import { findLines, isTestCode, type FactPlace } from '../fact.js';
import { isStating, type Finder, type Removal } from '../finder.js';
import { ciFiles, continuousIntegration, coverageLink, statusLink } from '../kinds/ci.js';
import { hookFiles, hooks } from '../kinds/hooks.js';

/** Nothing but CI uses these. A folder called ci/ often holds what local runs need too, so it stays. */
const servesCiAlone = /^\.(github\/(workflows|actions)|circleci|buildkite)\/|codecov|coveralls/;

/** The entries of a manifest that map CI's interpreters to tox's, or that keep CI's actions fresh. */
const ciEntries =
  /^\[(?:gh|gh-actions|travis)\b.*\n(?:(?!\[).*\n)*|^( *)- package-ecosystem: ["']?github-actions.*\n(?:\1 +.*\n)*(?=\s*- )|(?<=\S\n)\n?( *)- package-ecosystem: ["']?github-actions.*\n(?:\2 +.*\n)*(?<!updates:\s*- package-ecosystem: ["']?github-actions[^]*)/gm;

function removeCi(project: Project, places: FactPlace[]): Removal {
  const files = places
    .filter(({ path, isWholeFile, role }) => {
      const isHook = hookFiles.test(path) && role === 'mechanism';
      return isWholeFile && (isHook || ciFiles.test(path) || servesCiAlone.test(path));
    })
    .map(({ path }) => path);
  const isPresent = ({ path, line }: Passage) =>
    !files.includes(path) &&
    !isTestCode(path) &&
    line < findHistoryLine(path, project.texts.get(path));
  const anyLink = new RegExp(`${statusLink.source}|${coverageLink.source}`, 'g');
  const links = findLines(project, /^/, new RegExp(anyLink.source), 'mention')
    .filter(({ path, quote }) => isDocument(path) || /^["']?[\w -]+["']? *[=:] *\S+$/.test(quote))
    .flatMap((place) =>
      [...place.quote.matchAll(anyLink)].map(([quote]) => ({
        ...place,
        quote: quote.replace(/\W+$/, ''),
      })),
    );
  const sentences = places.filter(
    (place) => !place.isWholeFile && isStating(place) && !statusLink.test(place.quote),
  );
  const listed = findLines(
    project,
    /(^|\/)(MANIFEST\.in|SOURCES\.txt)$/,
    /^(include )?\S+$/,
    'mention',
  ).filter(({ quote }) => files.includes(quote.replace('include ', '')));
  const texts = erase(project, [...links, ...sentences, ...listed].filter(isPresent));
  for (const path of ['tox.ini', 'setup.cfg', '.github/dependabot.yml']) {
    const text = texts.get(path) ?? project.texts.get(path);
    const shorter = text?.replace(ciEntries, '');
    if (shorter !== text) texts.set(path, shorter?.replace(/\n+$/, '\n'));
  }
  return { texts: new Map([...deleteFiles(files), ...texts]) };
}

/** The usual names of the workflow that checks the project itself. */
const mainWorkflow = /\/(tests?|ci|main|build)\.ya?ml$/;

export const ciFinder: Finder = {
  kind: 'ci',
  situation: 'continuous-integration',
  async find(project) {
    const hookFacts = await hooks.find(project);
    return (await continuousIntegration.find(project)).flatMap(({ subject, sentence, places }) => {
      // A badge alone does not show what CI runs.
      const running = places.filter(({ role }) => role === 'mechanism');
      const workflow = running.find(({ path }) => mainWorkflow.test(path)) ?? running[0];
      if (!workflow) return [];
      const hookPlaces = hookFacts.find((fact) => fact.subject === subject)?.places ?? [];
      const all = [...places, ...hookPlaces.filter(isStating)];
      return {
        subject,
        fact: sentence,
        places: all,
        values: {
          job: subject,
          workflow: workflow.path,
          workflowName: posix.basename(workflow.path),
        },
        remove: () => [removeCi(project, all)],
      };
    });
  },
};
