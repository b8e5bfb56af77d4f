// Git hooks that check each commit or push: pre-commit, husky, lefthook, lint-staged and plain scripts.
import {
  findLines,
  findMentions,
  listTexts,
  placeFile,
  type FactKind,
  type FactPlace,
} from '../fact.js';
import { jobNames, jobs, runsJob } from '../jobs.js';

export const hookFiles =
  /^(\.pre-commit-config\.ya?ml|\.?lefthook(-local)?\.\w+|\.huskyrc.*|\.lintstagedrc.*|lint-staged\.config\.\w+|\.overcommit\.yml)$|(^|\/)(\.husky|\.?(git-?)?hooks)\/pre-(commit|push)$/;

const hookInManifest =
  /^\s*"(pre-commit|pre-push|precommit|prepush|lint-staged)": *[[{"](?![\^~\d])/;

const hookWords =
  /\b(pre-commit|pre-push|git|commit) hooks?\b|\b(husky|lefthook|lint-staged|pre-commit)\b/i;

export const hooks: FactKind = {
  id: 'hooks',
  situation: 'continuous-integration',
  find: (project) =>
    jobNames.map((job) => {
      const runs = (line: string) =>
        runsJob(project, line.replace(/^\s*"pre-?\w+": *"|",?$|^\s*-? *entry:/g, ''), job);
      const files = listTexts(project, hookFiles).map(([path, text]): FactPlace => {
        const quote = text.split('\n').find(runs)?.trim();
        return {
          ...placeFile(path, text, quote ? 'mechanism' : 'related'),
          ...(quote && { quote }),
        };
      });
      const entries = findLines(project, /^package\.json$/, hookInManifest, 'mechanism').filter(
        ({ quote }) => runs(quote),
      );
      const claim =
        job === 'tests' ? /\bruns? (\S+ ){0,3}(tests|suite)\b/ : /\b(runs?|checks?|install)\b/;
      return {
        subject: job,
        sentence: `A git hook runs the ${job} on each change.`,
        words: job === 'tests' ? jobs.tests : hookWords,
        places: [...files, ...entries, ...findMentions(project, hookWords, claim)],
      };
    }),
};
