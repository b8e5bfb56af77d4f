// Continuous integration: the providers' files, what they run, and the badges and sentences about them.
import { parseDocument } from 'yaml';
import type { Project } from '../../project.js';
import { findHistoryLine, isDenial, isDocument, isRequest, type Sentence } from '../../prose.js';
import {
  findLines,
  findSentences,
  listTexts,
  placeFile,
  placeSentence,
  type FactKind,
  type FactPlace,
} from '../fact.js';
import { jobNames, jobs, runsJob, type Job } from '../jobs.js';

export const ciFiles =
  /^(\.(github|gitea|forgejo)\/workflows\/[^/]+|\.(circleci|buildkite|semaphore|woodpecker|builds|tekton|azure-pipelines|gitlab\/ci)\/.+|\.?ci\/.+|\.?(gitlab-ci|travis|appveyor|drone|cirrus|woodpecker|build|(azure|bitbucket)-pipelines[\w-]*|cloudbuild|buildspec|wercker|zuul))\.ya?ml$|(^|\/)Jenkinsfile$|^\.(cirrus|drone)\.star$/;

/** Files that serve CI, but run nothing by themselves. */
const helperFiles =
  /^\.(github\/(workflows|actions)|circleci|buildkite|ci)\/|^ci\/|(^|\/)\.?(codecov|coveralls|mergify)\.ya?ml$/;

export const statusLink =
  /\/actions\/workflows\/|\/workflows\/[^/]+\/badge|github\.com\/[^/\s]+\/[^/\s]+\/actions(\?|\/?[)\s>"]|$)|shields\.io\/(github\/(actions|workflow|checks)|travis|circleci|appveyor|gitlab\/pipeline|azure-devops)|travis-ci\.(org|com)\/(?!user)\w|circleci\.com\/(gh|bb|status|pipelines)|ci\.appveyor\.com|dev\.azure\.com\/.*_(apis\/)?build|\/(pipeline|build)\.svg|\/-\/pipelines|cirrus-ci\.com\/github|badge\.buildkite|\/api\/badges\/|buildStatus|builds\.sr\.ht|badgen\.net\/(github\/(checks|status)|travis|circleci)/;

export const coverageLink =
  /codecov\.io|shields\.io\/(codecov|coveralls)|coveralls\.io|badgen\.net\/(codecov|coveralls)/;

const otherWorkflow =
  /lint|docs?\b|codeql|release|publish|deploy|pages|scorecard|security|label|website|pre-commit/i;

const ciNames =
  /\bCI\b|[Cc]ontinuous[ -][Ii]ntegration|Git[Hh]ub ([Aa]ctions?|[Ww]orkflow)|\b(Travis|CircleCI|AppVeyor|Jenkins|Buildkite|Woodpecker)\b|\b[Bb]uild (server|bot)/;

/** These stand for CI in a sentence that names the job too, as in "the bots run tox on a PR". */
const automation =
  /\b([Bb]ots?|[Aa]utomation|Git(Hub|Lab) (will|runs|checks|tests))\b|\b([Rr]equired|[Ss]tatus|[Aa]utomated|PR) checks?\b/;

const anyChange = /\b([Pp]ush(es)?|[Cc]ommits?|[Cc]hanges?|[Rr]equests?|[PM]Rs?)\b/;

const eachChange =
  /\b(every|each|all|any|on|for|before) (\w+ ){0,2}(push|commit|change|patch|(pull|merge)[ -]request|PR|MR|merge)(e?s)?\b/i;

const isRun =
  /\b(runs?|tested|checked|checks|tests|executed?s?|exercise[sd]|verifie[sd]|pass(es)?|green|catch(es)?)\b/i;

/** No change is checked by a benchmark, or by a workflow that a schedule, tag or button starts. */
function runsOnChanges(path: string, text: string): boolean {
  if (!path.includes('/workflows/')) return true;
  if (/bench|fuzz/.test(path)) return false;
  const triggers = JSON.stringify(parseDocument(text).get('on') ?? '');
  return /pull_request|merge_group|workflow_call|"push"(?!:\{"tags":[^{}]*\]?\})/.test(
    triggers.replace(/"push":\{(?=[^{}]*"branches)/, '"push",'),
  );
}

/** A line that is only a name in a list, as `- test` is under `stages`, is no command. */
const isBareName = (line: string) => /^\s*(- )?["']?(tests?|lint)["']?,?\s*$/.test(line);

function placePipeline(project: Project, [path, text]: [string, string], job: Job): FactPlace {
  // A workflow's commands follow `run:`, so a lone word in a list, such as `- pytest`, is a value.
  const isValue = (line: string) => path.includes('/workflows/') && /^\s*- \S+\s*$/.test(line);
  const command = text
    .split('\n')
    .find((line) => !isBareName(line) && !isValue(line) && runsJob(project, line, job));
  // Travis runs a language's usual tests if no script is given.
  const byDefault =
    job === 'tests' &&
    !/^\s*script:/m.test(text) &&
    /^language: *(go|node_js|rust|ruby|java)\b/m.exec(text);
  const quote = command ?? (byDefault ? byDefault[0] : undefined);
  if (!quote || !project.tracked.has(path) || !runsOnChanges(path, text))
    return placeFile(path, text, 'related');
  return { ...placeFile(path, text, 'mechanism'), quote: quote.trim() };
}

/** A badge stands for the workflow that it names, if the project has that workflow. */
function showsJob({ quote }: FactPlace, pipelines: FactPlace[], job: Job): boolean {
  const name = /\/workflows?\/(?:status\/[^/]+\/[^/]+\/)?([^/?\s)]+)/.exec(quote)?.[1] ?? '';
  const named = pipelines.find(({ path }) => path.endsWith(`/${name}`));
  if (named) return named.role === 'mechanism';
  return job === 'tests' ? !otherWorkflow.test(name) : jobs.linters.test(name);
}

function statesJob({ path, text }: Sentence, job: Job): boolean {
  const words = text.replace(/\S*:\/\/\S*/g, '');
  const namesOtherJob =
    jobNames.some((other) => jobs[other].test(words)) || otherWorkflow.test(words);
  const isAboutJob = jobs[job].test(words) || (job === 'tests' && !namesOtherJob);
  // "Nothing merges until CI passes" denies nothing about CI.
  const clause = words
    .split(/[,;]|\b(?:until|unless|since|because)\b/)
    .find((part) => ciNames.test(part));
  const isDenied = isDenial(clause ?? words);
  if (!isAboutJob || isDenied || text.startsWith('#')) return false;
  if (isDocument(path) && automation.test(words) && jobs[job].test(words)) {
    if (anyChange.test(words) || /\bchecks\b/.test(words)) return true;
  }
  if (!isRun.test(words)) return false;
  if (ciNames.test(words)) {
    return isDocument(path) || eachChange.test(words) || /\bCI (also )?runs\b/.test(words);
  }
  const isAutomatic = /\bautomatic|\b(pipeline|workflow)s?\b/i.test(words);
  const hasEachChange = eachChange.test(words) && /\b(every|each|all)\b/i.test(words);
  if (isRequest(words) || /\b(you|your|manually|by hand)\b/i.test(words)) return false;
  return (
    jobs[job].test(words) &&
    hasEachChange &&
    (isAutomatic || /\b(runs|(is|are|gets?) (run|tested|checked)|(tests|suite) run)\b/.test(words))
  );
}

const ciWords = new RegExp(
  `${ciNames.source}|\\b([Pp]ipeline|[Ww]orkflow)s?\\b|${automation.source}|${anyChange.source}`,
);

export const continuousIntegration: FactKind = {
  id: 'ci',
  situation: 'continuous-integration',
  find(project) {
    const files = listTexts(project, ciFiles);
    const links = findLines(project, /^/, statusLink, 'mention').filter(
      ({ path }) => !ciFiles.test(path),
    );
    const sentences = findSentences(project, ciWords).filter(({ path }) => !ciFiles.test(path));
    const helpers = [
      ...listTexts(project, helperFiles)
        .filter(([path]) => !ciFiles.test(path))
        .map(([path, text]) => placeFile(path, text, 'related')),
      ...findLines(
        project,
        /^/,
        new RegExp(`${coverageLink.source}|tox-(gh|travis)|^\\[(gh|gh-actions|travis)\\b`),
        'related',
      ),
    ];
    return jobNames.map((job) => {
      const pipelines = files.map((file) => placePipeline(project, file, job));
      const badges = links.map((link): FactPlace => {
        const isPastRun = /\/(runs|builds|jobs)\/\d/.test(link.quote);
        const isMention =
          !isPastRun &&
          showsJob(link, pipelines, job) &&
          link.line < findHistoryLine(link.path, project.texts.get(link.path));
        return { ...link, role: isMention ? 'mention' : 'related' };
      });
      const mentions = sentences
        .map((sentence) => placeSentence(sentence, statesJob(sentence, job)))
        .filter(({ role, quote }) => role === 'mention' || ciNames.test(quote));
      return {
        subject: job,
        sentence: `CI runs the ${job} on each change.`,
        words: jobs[job],
        places: [...pipelines, ...badges, ...mentions, ...helpers],
      };
    });
  },
};
